#include "viewer/panel/speed.h"

#include "base/common.h"
#include "viewer/ui/ui.h"

static const char *const stage_names[STAGE_TIMES] = {"geometry", "depth", "march", "composite"};
static const ui_ink stage_inks[STAGE_TIMES] = {UI_INK(150, 156, 170, 255),
                                               UI_INK(255, 160, 60, 255), UI_INK(90, 150, 235, 255),
                                               UI_INK(110, 205, 130, 255)};
static const ui_ink white = UI_INK(230, 232, 237, 255), grey = UI_INK(153, 160, 173, 255);

static void depth_menu(editor *self, scene_renderer *renderer)
{
    int *chosen = &self->doc->settings.view.depth_mode;
    if (!ui_menu_begin("Depth", opr_depth_mode_name((opr_depth_mode)*chosen)))
        return;
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++) {
        opr_error err;
        if (!ui_item(opr_depth_mode_name(mode), (int)mode == *chosen, 0))
            continue;
        if (feedback_check(self->out, scene_renderer_check_mode(renderer, mode, &err), &err))
            *chosen = (int)mode;
        *renderer->warning = '\0';
        editor_edited(self);
    }
    ui_menu_end();
}

// The newest frame is on the right. The lowest stage of each bar is the first.
static void plot(const timings *times)
{
    const ui_ink ground = UI_INK(16, 17, 21, 255);
    const ui_rect r = ui_make_area("Times", 7 * ui_em()).rect;
    const int count = times->frames < KEPT_FRAMES ? times->frames : KEPT_FRAMES;
    double most = 0;
    for (int i = 0; i < count; i++) {
        const double *ms = times->stages[i];
        most = fmax(most, 1.1 * (ms[0] + ms[1] + ms[2] + ms[3]));
    }
    ui_paint_rect(r, ground, ground);
    for (int age = 0; age < count && most > 0; age++) {
        const double *ms = times->stages[(times->frames - 1 - age) % KEPT_FRAMES];
        ui_rect bar = {r.left + r.width * (1 - (age + 1.0) / KEPT_FRAMES), r.top + r.height,
                       r.width / KEPT_FRAMES, 0};
        for (int i = 0; i < STAGE_TIMES; i++) {
            bar.height = r.height * ms[i] / most;
            bar.top -= bar.height;
            ui_paint_rect(bar, stage_inks[i], stage_inks[i]);
        }
    }
    char text[48] = "Orbit or spin to see the times";
    if (count)
        snprintf(text, sizeof text, "%.3g ms", most);
    ui_paint_text(r.left + 0.3 * ui_em(), r.top + 0.15 * ui_em(), 0, text, white);
    const ui_rect key = ui_make_area("Stages", ui_em()).rect;
    for (int i = 0; i < STAGE_TIMES; i++)
        ui_paint_text(key.left + key.width * i / 3, key.top, i / 3.0, stage_names[i],
                      stage_inks[i]);
}

// Columns after the first are set to the right.
static void table_line(const char *name, char cells[3][16], ui_ink color)
{
    const ui_rect r = ui_make_area(name, ui_em()).rect;
    ui_paint_text(r.left, r.top, 0, name, color);
    for (int i = 0; i < 3; i++)
        ui_paint_text(r.left + r.width * (0.56 + 0.22 * i), r.top, 1, cells[i], color);
}

static void comparison(const timings *times)
{
    table_line("median, in ms", (char[3][16]){"depth", "march", "all"}, grey);
    for (opr_depth_mode mode = 1; mode < (int)COMPARED_MODES && times->results[mode].is_known;
         mode++) {
        const struct mode_result *result = &times->results[mode];
        const double *ms = result->ms;
        const double columns[3] = {ms[TIME_DEPTH], ms[TIME_MARCH], ms[0] + ms[1] + ms[2] + ms[3]};
        char cells[3][16] = {"", "", "cannot run"};
        for (int i = 0; i < 3 && !result->failure.status; i++)
            snprintf(cells[i], sizeof *cells, "%.2f", columns[i]);
        table_line(opr_depth_mode_name(mode), cells, result->failure.status ? grey : white);
        if (result->failure.status)
            ui_tip(result->failure.message);
    }
}

void panel_speed(editor *self, scene_renderer *renderer, timings *times, bool *show_timings)
{
    depth_menu(self, renderer);
    plot(times);
    ui_row(2);
    if (ui_toggle("Spin", self->spinning))
        self->spinning = !self->spinning;
    if (ui_toggle("Compare all", times->mode != 0)) {
        timings_compare(times);
        self->out->picture_is_stale = true;
    }
    ui_tip("Draw this view in each depth mode in turn");
    if (times->results[1].is_known)
        comparison(times);
    ui_check("Timings over the picture", show_timings);
}
