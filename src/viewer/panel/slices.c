#include "viewer/panel/slices.h"

#include "base/common.h"
#include "session/slice_picture.h"
#include "viewer/tools/slice_tools.h"

void slices_release(slices *self)
{
    for (int i = 0; i < MAX_PANES; i++) {
        glDeleteTextures(1, &self->textures[i].name);
        picture_release(&self->textures[i].pixels);
    }
}

static bool shows_the_same(const camera *a, const camera *b)
{
    return distance_between(a->target, b->target) == 0 && distance_between(a->back, b->back) == 0 &&
           a->ortho_height == b->ortho_height;
}

static opr_status refresh(slices *self, editor *edit, float scale, const pane *slice,
                          opr_error *err)
{
    struct slice_texture *kept = &self->textures[slice->slot];
    const int width = (int)slice->frame.width, height = (int)slice->frame.height;
    const bool fits = kept->pixels.width == width && kept->pixels.height == height;
    if (!kept->name ||
        (fits && kept->revision == edit->revision && shows_the_same(&kept->eye, &slice->eye)))
        return OPR_OK;
    kept->revision = edit->revision;
    kept->eye = slice->eye;
    if (!fits || !kept->pixels.pixels) {
        picture_release(&kept->pixels);
        OPR_TRY(picture_create(&kept->pixels, width, height, err));
    }
    slice_request request = {edit->doc, &slice->eye, .line_pixels = 1.6 * scale};
    for (int i = 0; i < edit->doc->volume_count; i++)
        slices_greys(edit, i, request.greys[i]);
    OPR_TRY(slice_picture(&request, &kept->pixels, err));
    glBindTexture(GL_TEXTURE_2D, kept->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 kept->pixels.pixels);
    return OPR_OK;
}

void slices_refresh(slices *self, editor *edit, const window_layout *layout)
{
    pane all[MAX_PANES];
    opr_error err;
    for (int i = panes_list(layout, all) - 1; i >= 0; i--)
        if (all[i].axis >= 0)
            feedback_check(edit->out, refresh(self, edit, layout->scale, &all[i], &err), &err);
}

// Each line is where another slice crosses this one, and has that slice's colour.
static void paint_crosshairs(const window_layout *layout, const pane *slice)
{
    const ui_rect r = slice->frame;
    double cursor[3], at[2];
    slices_cursor(layout->doc, cursor);
    if (!pane_project(slice, cursor, at))
        return;
    const double x = floor(at[0]) + 0.5, y = floor(at[1]) + 0.5, gap = 0.8 * ui_em();
    const ui_ink upright = axis_inks[slice->axis == 0 ? 1 : 0] & 0x90ffffff;
    const ui_ink level = axis_inks[slice->axis == 2 ? 1 : 2] & 0x90ffffff;
    ui_paint_line((double[]){x, fmin(r.top, y - gap)}, (double[]){x, y - gap}, layout->scale,
                  upright);
    ui_paint_line((double[]){x, y + gap}, (double[]){x, fmax(r.top + r.height, y + gap)},
                  layout->scale, upright);
    ui_paint_line((double[]){fmin(r.left, x - gap), y}, (double[]){x - gap, y}, layout->scale,
                  level);
    ui_paint_line((double[]){x + gap, y}, (double[]){fmax(r.left + r.width, x + gap), y},
                  layout->scale, level);
}

void slice_paint(slices *self, const window_layout *layout, const pane *slice)
{
    static const char *const all_names[2][3] = {{"yz", "xz", "xy"},
                                                {"Sagittal", "Coronal", "Axial"}};
    // At the left and at the top.
    static const char *const all_sides[2][3][2] = {{{"-y", "+z"}, {"-x", "+z"}, {"-x", "-y"}},
                                                   {{"A", "S"}, {"R", "S"}, {"R", "A"}}};
    const bool is_anatomical = document_orientation(layout->doc) == OPR_ORIENTATION_ANATOMICAL;
    const char *const *names = all_names[is_anatomical];
    const char *const(*sides)[2] = all_sides[is_anatomical];
    const ui_ink grey = UI_INK(190, 195, 205, 255), edge = UI_INK(55, 60, 70, 255);
    const ui_rect r = slice->frame;
    const double em = ui_em();
    GLuint *texture = &self->textures[slice->slot].name;
    if (!*texture)
        glGenTextures(1, texture);
    ui_paint_texture(r, *texture);
    paint_crosshairs(layout, slice);
    ui_paint_rect((ui_rect){r.left, r.top, ceilf(layout->scale), r.height}, edge, edge);
    ui_paint_rect((ui_rect){r.left, r.top, r.width, ceilf(layout->scale)}, edge, edge);

    char text[64];
    snprintf(text, sizeof text, "%s %s", layout->enlarged == slice->axis + 1 ? "[-]" : "[+]",
             names[slice->axis]);
    ui_paint_text(r.left + 0.4 * em, r.top + 0.3 * em, 0, text, axis_inks[slice->axis]);
    const char letter = "xyz"[slice->axis];
    char place[48];
    describe_length(layout->doc, slice->eye.target[slice->axis], place, sizeof place);
    snprintf(text, sizeof text, "%c = %s", letter, place);
    ui_paint_text(r.left + 0.4 * em, r.top + r.height - 1.3 * em, 0, text, grey);
    for (int i = 0; i < layout->doc->volume_count; i++)
        if (opr_volume_header(layout->doc->volumes[i].volume)->streamed)
            ui_paint_text(r.left + r.width - 0.4 * em, r.top + r.height - 1.3 * em, 1,
                          "coarse level", grey);
    ui_paint_text(r.left + 0.4 * em, r.top + (r.height - em) / 2, 0, sides[slice->axis][0], grey);
    ui_paint_text(r.left + r.width / 2, r.top + 0.3 * em, 0.5, sides[slice->axis][1], grey);
    if (ui_placed) {
        ui_placed(slice->slot < 3 ? all_names[true][slice->axis] : "Enlarged", r);
        ui_placed("Slice title", slice_title(slice));
    }
}
