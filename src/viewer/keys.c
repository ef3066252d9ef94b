#include "viewer/keys.h"

#include "base/common.h"
#include "viewer/tools/slice_tools.h"

enum { CONTROL = 1 << 16 }; // added to a key

typedef struct binding {
    int key;
    bool redraws;
    void (*act)(viewer *self, key_press press);
    const char *label, *help; // NULL where another row describes this key too
    edit_key *edit;           // in place of `act`, for a key that needs only the editor
} binding;

static view_settings *view_of(const viewer *self)
{
    return &self->edit.doc->settings.view;
}

static void step_depth_mode(viewer *self, key_press press)
{
    int count = 1;
    while (opr_depth_mode_name((opr_depth_mode)count))
        count++;
    opr_error err;
    int *mode = &view_of(self)->depth_mode;
    for (int tried = 0; tried < count; tried++) {
        *mode = (*mode + (press.shift ? count - 1 : 1)) % count;
        if (scene_renderer_check_mode(&self->renderer, (opr_depth_mode)*mode, &err) == OPR_OK)
            break;
        feedback_tell(&self->out, INK_WARNING, "skipped: %s", err.message);
    }
    *self->renderer.warning = '\0';
    self->times.rate = (frame_rate){0};
    self->show_timings |= self->show_status;
}

static void toggle_display(viewer *self, key_press press)
{
    const opr_display wanted = press.key == GLFW_KEY_Z ? OPR_DISPLAY_DEPTH : OPR_DISPLAY_SAMPLES;
    view_of(self)->display = view_of(self)->display == wanted ? OPR_DISPLAY_PICTURE : wanted;
}

static void toggle_skipping(viewer *self, key_press press)
{
    (void)press;
    const bool on = view_of(self)->skipping == TOGGLE_OFF;
    view_of(self)->skipping = on ? TOGGLE_ON : TOGGLE_OFF;
    feedback_tell(&self->out, INK_PLAIN, "Empty-space skipping %s", on ? "on" : "off");
}

static void toggle_box(viewer *self, key_press press)
{
    (void)press;
    view_of(self)->box = view_of(self)->box == TOGGLE_ON ? TOGGLE_OFF : TOGGLE_ON;
}

static void toggle_filter(viewer *self, key_press press)
{
    (void)press;
    document *doc = self->edit.doc;
    filter_settings *filter = &doc->settings.filter;
    const filter_settings before = *filter;
    const bool is_first = !before.kind && !self->last_filter.kind;
    *filter = before.kind ? (filter_settings){0}
              : is_first  ? (filter_settings){.kind = OPR_FILTER_SHARPEN}
                          : self->last_filter;
    opr_error err;
    if (filter->kind == OPR_FILTER_KERNEL &&
        text_pool_keep(doc->texts, self->last_kernel, &filter->file, NULL) != OPR_OK)
        *filter = before;
    if (!feedback_check(&self->out, document_load(doc, &err), &err)) {
        *filter = before;
        return;
    }
    if (before.kind) {
        self->last_filter = (filter_settings){.kind = before.kind, .sigma = before.sigma};
        snprintf(self->last_kernel, sizeof self->last_kernel, "%s", before.file ? before.file : "");
    }
    feedback_tell(&self->out, INK_PLAIN, "%s",
                  is_first      ? "Sharpening; `filter` chooses another filter"
                  : before.kind ? "Filter off"
                                : "Filter on");
}

static void view_along_axis(viewer *self, key_press press)
{
    editor_look_along(&self->edit,
                      press.key == GLFW_KEY_3   ? 0
                      : press.key == GLFW_KEY_1 ? 1
                                                : 2,
                      press.shift);
}

static void nudge(viewer *self, key_press press)
{
    const double step = GLM_PI / 36;
    camera_orbit(&self->edit.eye,
                 step * ((press.key == GLFW_KEY_RIGHT) - (press.key == GLFW_KEY_LEFT)),
                 step * ((press.key == GLFW_KEY_UP) - (press.key == GLFW_KEY_DOWN)));
}

static void toggle_projection(viewer *self, key_press press)
{
    (void)press;
    editor_toggle_projection(&self->edit);
}

static void reset_camera(viewer *self, key_press press)
{
    (void)press;
    editor_go_home(&self->edit);
}

static void toggle_flag(viewer *self, key_press press)
{
    bool *flag = press.key == GLFW_KEY_SPACE ? &self->edit.spinning
                 : press.key == GLFW_KEY_TAB ? &self->layout.show_panel
                 : press.key == GLFW_KEY_H   ? &self->show_help
                 : press.key == GLFW_KEY_I   ? &self->show_timings
                                             : &self->wants_screenshot;
    *flag = !*flag;
}

static void toggle_slices(viewer *self, key_press press)
{
    if (press.shift)
        slices_set_layout(&self->edit, self->edit.doc->settings.slices.layout == LAYOUT_FOUR
                                           ? LAYOUT_SIDE
                                           : LAYOUT_FOUR);
    else
        slices_toggle(&self->edit);
}

static void toggle_annotations(viewer *self, key_press press)
{
    (void)press;
    view_settings *view = view_of(self);
    const bool on = !shows_scale_bar(&self->edit.doc->settings) &&
                    !shows_legend(&self->edit.doc->settings) && !view->time_label;
    view->marker = view->scale_bar = view->legend = on ? TOGGLE_ON : TOGGLE_OFF;
    view->time_label = on && document_frame_count(self->edit.doc) > 1;
}

static void toggle_tool(viewer *self, key_press press)
{
    editor_toggle_tool(&self->edit, press.key == GLFW_KEY_W ? TOOL_CONTRAST : TOOL_RULER);
}

static void toggle_playing(viewer *self, key_press press)
{
    (void)press;
    self->player.playing = !self->player.playing && document_frame_count(self->edit.doc) > 1;
}

static void step_frame(viewer *self, key_press press)
{
    const int count = document_frame_count(self->edit.doc);
    const int frame = (playback_position(&self->player, self->edit.doc) +
                       (press.key == GLFW_KEY_PAGE_UP ? count - 1 : 1)) %
                      count;
    playback_seek(&self->player, frame);
    feedback_tell(&self->out, INK_PLAIN, "Time point %d, of 0 to %d", frame, count - 1);
}

static void step_history(viewer *self, key_press press)
{
    editor_step(&self->edit, press.shift || press.key == GLFW_KEY_Y ? 1 : -1);
}

static void choose_file(viewer *self, key_press press)
{
    chooser_open(&self->files.dialog, press.shift ? CHOOSE_TO_ADD : CHOOSE_TO_OPEN);
}

static void save(viewer *self, key_press press)
{
    if (press.shift)
        chooser_open(&self->files.dialog, CHOOSE_SCENE);
    else
        saving_save(&self->files.save);
}

static void restore(viewer *self, key_press press)
{
    (void)press;
    files_restore(&self->files);
}

// Dialogs and menus come before these; see input.c.
static void escape(viewer *self, key_press press)
{
    (void)press;
    if (self->show_help)
        self->show_help = false;
    else if (self->edit.chosen.left_tool)
        editor_toggle_tool(&self->edit, TOOL_ORBIT);
    else if (self->files.queue.loading.busy)
        atomic_store(&self->files.queue.loading.cancelled, true);
    else if (files_offer_recovery(&self->files))
        recovery_end_offer(&self->files.rescue);
    else
        saving_depart(&self->files.save, DEPART_TO_QUIT);
}

static const binding bindings[] = {
    {GLFW_KEY_TAB, false, toggle_flag, "Tab", "panel", NULL},
    {GLFW_KEY_Y, false, toggle_slices, "Y, Shift+Y", "slices; four-up", NULL},
    {GLFW_KEY_W, false, toggle_tool, "W, U", "drag window and level; measure", NULL},
    {GLFW_KEY_U, false, toggle_tool, NULL, NULL, NULL},
    {GLFW_KEY_Z + CONTROL, false, step_history, "Ctrl+Z", "undo (Shift: redo)", NULL},
    {GLFW_KEY_Y + CONTROL, false, step_history, NULL, NULL, NULL},
    {GLFW_KEY_O + CONTROL, false, choose_file, "Ctrl+O", "open (Shift: add)", NULL},
    {GLFW_KEY_D, true, step_depth_mode, "D, Shift+D", "next, previous depth mode", NULL},
    {GLFW_KEY_Z, true, toggle_display, "Z", "show depth as eye distance", NULL},
    {GLFW_KEY_C, true, toggle_display, "C", "show samples per pixel", NULL},
    {GLFW_KEY_E, true, toggle_skipping, "E", "empty-space skipping", NULL},
    {GLFW_KEY_M, true, NULL, "M, Shift+M", "next, previous mode", keys_restyle},
    {GLFW_KEY_P, true, NULL, "P, Shift+P", "next, previous preset", keys_step_source},
    {GLFW_KEY_K, true, NULL, "K, Shift+K", "next, previous colour map", keys_step_source},
    {GLFW_KEY_T, true, NULL, "T, Shift+T", "more, less translucent", keys_restyle},
    {GLFW_KEY_L, true, NULL, "L", "lighting: off, phong, shadows", keys_restyle},
    {GLFW_KEY_N, true, NULL, "N", "sampling: linear, nearest, cubic", keys_restyle},
    {GLFW_KEY_X, true, NULL, "X, Shift+X", "cut away the near half, undo", keys_cut},
    {GLFW_KEY_V, true, NULL, "V", "one channel at a time, or all", keys_step_solo},
    {GLFW_KEY_G, true, NULL, "G", "translucent meshes", keys_fade_meshes},
    {GLFW_KEY_ENTER, false, toggle_playing, "Enter", "play the time points", NULL},
    {GLFW_KEY_PAGE_DOWN, false, step_frame, "Page Down/Up", "next, previous time point", NULL},
    {GLFW_KEY_PAGE_UP, false, step_frame, NULL, NULL, NULL},
    {GLFW_KEY_A, false, toggle_annotations, "A", "marker, scale bar and legend", NULL},
    {GLFW_KEY_F, true, toggle_filter, "F", "filter", NULL},
    {GLFW_KEY_B, true, toggle_box, "B", "bounding box", NULL},
    {GLFW_KEY_1, true, view_along_axis, "1, 3, 7", "front, left, top (Shift: opposite)", NULL},
    {GLFW_KEY_3, true, view_along_axis, NULL, NULL, NULL},
    {GLFW_KEY_7, true, view_along_axis, NULL, NULL, NULL},
    {GLFW_KEY_5, true, toggle_projection, "5, O", "perspective or orthographic", NULL},
    {GLFW_KEY_O, true, toggle_projection, NULL, NULL, NULL},
    {GLFW_KEY_R, true, reset_camera, "R, 0", "reset the view", NULL},
    {GLFW_KEY_0, true, reset_camera, NULL, NULL, NULL},
    {GLFW_KEY_LEFT, true, nudge, "Arrows", "orbit by 5 degrees", NULL},
    {GLFW_KEY_RIGHT, true, nudge, NULL, NULL, NULL},
    {GLFW_KEY_UP, true, nudge, NULL, NULL, NULL},
    {GLFW_KEY_DOWN, true, nudge, NULL, NULL, NULL},
    {GLFW_KEY_SPACE, false, toggle_flag, "Space", "spin", NULL},
    {GLFW_KEY_S, false, toggle_flag, "S", "save a screenshot", NULL},
    {GLFW_KEY_S + CONTROL, false, save, "Ctrl+S", "save the scene (Shift: as)", NULL},
    {GLFW_KEY_R + CONTROL, false, restore, NULL, NULL, NULL}, // the offer itself names this key
    {GLFW_KEY_I, false, toggle_flag, "I", "each stage's time", NULL},
    {GLFW_KEY_H, false, toggle_flag, "H", "this list", NULL},
    {GLFW_KEY_ESCAPE, false, escape, "Esc", "close this list or a tool, else quit", NULL},
};

void keys_press(viewer *self, key_press press)
{
    for (const binding *b = bindings; b < bindings + OPR_COUNT(bindings); b++)
        if (b->key == press.key + (press.control ? CONTROL : 0)) {
            if (b->edit)
                b->edit(&self->edit, press);
            else
                b->act(self, press);
            self->out.picture_is_stale |= b->redraws;
            editor_noted(&self->edit);
        }
}

void keys_describe(text_box *box)
{
    static const char *const mouse[][2] = {
        {"Left drag", "orbit (Shift: pan, Ctrl: roll)"},
        {"Click", "read a value (twice: orbit there)"},
        {"Middle drag", "pan"},
        {"Right drag", "zoom, as does the wheel"},
        {"Drop a file", "volume, mesh, function or scene"},
    };
    for (size_t i = 0; i < OPR_COUNT(mouse); i++)
        text_line(box, INK_DIM, "%-12s %s", mouse[i][0], mouse[i][1]);
    for (const binding *b = bindings; b < bindings + OPR_COUNT(bindings); b++)
        if (b->label)
            text_line(box, INK_PLAIN, "%-12s %s", b->label, b->help);
}
