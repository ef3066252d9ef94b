#include "app/viewer/slice_picture.h"
#include "app/viewer/viewer.h"

#include "base/common.h"

static const double most_zoom = 1000;

void slices_release(slices *self)
{
    for (int i = 0; i < MAX_PANES; i++) {
        glDeleteTextures(1, &self->textures[i].name);
        picture_release(&self->textures[i].pixels);
    }
}

bounds slices_bounds(const viewer *self)
{
    return (self->shown->volume_count ? scene_volume_bounds : scene_bounds)(self->shown);
}

void slices_cursor(const viewer *self, double out[3])
{
    if (isnan(*self->now.slices.cursor))
        bounds_centre(slices_bounds(self), out);
    else
        memcpy(out, self->now.slices.cursor, sizeof self->now.slices.cursor);
}

void slices_set_cursor(viewer *self, const double point[3], bool reveal)
{
    slice_settings *now = &self->now.slices;
    for (int i = 0; i < 3; i++)
        now->cursor[i] = clamp(point[i], -FARTHEST_MM, FARTHEST_MM);
    if (reveal && !isnan(*now->view))
        memcpy(now->view, now->cursor, sizeof now->cursor);
    self->overlay_changed = true;
}

// By the first volume's voxels.
void slices_step(viewer *self, int axis, double steps)
{
    const bounds box = slices_bounds(self);
    double cursor[3], step_mm = (box.high[axis] - box.low[axis]) / 100;
    if (self->shown->volume_count) {
        const double *m = opr_volume_header(self->shown->volumes->volume)->index_to_lps;
        step_mm = fmax(fmax(fabs(m[axis]), fabs(m[4 + axis])), fabs(m[8 + axis]));
    }
    slices_cursor(self, cursor);
    const double moved = cursor[axis] + steps * step_mm;
    if (steps > 0 ? moved <= box.high[axis] : moved >= box.low[axis])
        cursor[axis] = moved;
    slices_set_cursor(self, cursor, false);
}

static double *own_view(viewer *self)
{
    double *view = self->now.slices.view;
    if (isnan(*view)) {
        bounds_centre(slices_bounds(self), view);
        view[3] = 1;
    }
    self->overlay_changed = true;
    return view;
}

void slices_pan(viewer *self, const pane *slice, const double pixels[2])
{
    double *view = own_view(self);
    const double pixel_mm = pane_pixel_mm(slice, view);
    advance(view, slice->eye.right, -pixels[0] * pixel_mm, view);
    advance(view, slice->eye.up, pixels[1] * pixel_mm, view);
}

// The cursor stays where it is on the screen. All the way out, they show everything again.
void slices_zoom(viewer *self, double factor)
{
    double *view = own_view(self), cursor[3];
    const double zoom = clamp(view[3] * factor, 1, most_zoom);
    slices_cursor(self, cursor);
    for (int i = 0; i < 3; i++)
        view[i] = cursor[i] + (view[i] - cursor[i]) * view[3] / zoom;
    view[3] = zoom;
    if (zoom == 1)
        memcpy(view, default_settings.slices.view, sizeof default_settings.slices.view);
}

void slices_greys(viewer *self, int volume, double range[2])
{
    const scene_volume *item = &self->shown->volumes[volume];
    memcpy(range, item->options.slice_range, sizeof item->options.slice_range);
    if (range[0] < range[1] ||
        (scene_volume_has_ramp(item) && item->channels[0] != OPR_CHANNEL_RGB))
        return;
    survey *values = self->surveys;
    for (int i = 0; i < volume; i++)
        values += self->shown->volumes[i].channel_count;
    survey_update(values, item, 0, self->player.playing);
    survey_range(values, 0.002, range);
}

static bool shows_the_same(const camera *a, const camera *b)
{
    return distance_between(a->target, b->target) == 0 && distance_between(a->back, b->back) == 0 &&
           a->ortho_height == b->ortho_height;
}

static opr_status refresh(viewer *self, const pane *slice, opr_error *err)
{
    struct slice_texture *kept = &self->sections.textures[slice->slot];
    const int width = (int)slice->frame.width, height = (int)slice->frame.height;
    const bool fits = kept->pixels.width == width && kept->pixels.height == height;
    if (!kept->name ||
        (fits && kept->revision == self->revision && shows_the_same(&kept->eye, &slice->eye)))
        return OPR_OK;
    kept->revision = self->revision;
    kept->eye = slice->eye;
    if (!fits || !kept->pixels.pixels) {
        picture_release(&kept->pixels);
        OPR_TRY(picture_create(&kept->pixels, width, height, err));
    }
    slice_request request = {self->shown, &slice->eye, .line_pixels = 1.6 * self->scale};
    for (int i = 0; i < self->shown->volume_count; i++)
        slices_greys(self, i, request.greys[i]);
    OPR_TRY(slice_picture(&request, &kept->pixels, err));
    glBindTexture(GL_TEXTURE_2D, kept->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 kept->pixels.pixels);
    return OPR_OK;
}

void slices_refresh(viewer *self)
{
    pane all[MAX_PANES];
    opr_error err;
    for (int i = panes_list(self, all) - 1; i >= 0; i--)
        if (all[i].axis >= 0)
            overlay_check(self, refresh(self, &all[i], &err), &err);
}

ui_rect slice_title(const pane *slice)
{
    return (ui_rect){slice->frame.left, slice->frame.top, 5.5 * ui_em(), 1.6 * ui_em()};
}

// Each line is where another slice crosses this one, and has that slice's colour.
static void paint_crosshairs(const viewer *self, const pane *slice)
{
    const ui_rect r = slice->frame;
    double cursor[3], at[2];
    slices_cursor(self, cursor);
    if (!pane_project(slice, cursor, at))
        return;
    const double x = floor(at[0]) + 0.5, y = floor(at[1]) + 0.5, gap = 0.8 * ui_em();
    const ui_ink upright = axis_inks[slice->axis == 0 ? 1 : 0] & 0x90ffffff;
    const ui_ink level = axis_inks[slice->axis == 2 ? 1 : 2] & 0x90ffffff;
    ui_paint_line((double[]){x, fmin(r.top, y - gap)}, (double[]){x, y - gap}, self->scale,
                  upright);
    ui_paint_line((double[]){x, y + gap}, (double[]){x, fmax(r.top + r.height, y + gap)},
                  self->scale, upright);
    ui_paint_line((double[]){fmin(r.left, x - gap), y}, (double[]){x - gap, y}, self->scale, level);
    ui_paint_line((double[]){x + gap, y}, (double[]){fmax(r.left + r.width, x + gap), y},
                  self->scale, level);
}

void slice_paint(viewer *self, const pane *slice)
{
    static const char *const names[3] = {"Sagittal", "Coronal", "Axial"};
    static const char *const sides[3][2] = {{"A", "S"}, {"R", "S"}, {"R", "A"}};
    const ui_ink grey = UI_INK(190, 195, 205, 255), edge = UI_INK(55, 60, 70, 255);
    const ui_rect r = slice->frame;
    const double em = ui_em();
    GLuint *texture = &self->sections.textures[slice->slot].name;
    if (!*texture)
        glGenTextures(1, texture);
    ui_paint_texture(r, *texture);
    paint_crosshairs(self, slice);
    ui_paint_rect((ui_rect){r.left, r.top, ceilf(self->scale), r.height}, edge, edge);
    ui_paint_rect((ui_rect){r.left, r.top, r.width, ceilf(self->scale)}, edge, edge);

    char text[64];
    snprintf(text, sizeof text, "%s %s", self->sections.enlarged == slice->axis + 1 ? "[-]" : "[+]",
             names[slice->axis]);
    ui_paint_text(r.left + 0.4 * em, r.top + 0.3 * em, 0, text, axis_inks[slice->axis]);
    snprintf(text, sizeof text, "%c = %.4g", "xyz"[slice->axis], slice -> eye.target[slice->axis]);
    ui_paint_text(r.left + 0.4 * em, r.top + r.height - 1.3 * em, 0, text, grey);
    for (int i = 0; i < self->shown->volume_count; i++)
        if (opr_volume_header(self->shown->volumes[i].volume)->streamed)
            ui_paint_text(r.left + r.width - 0.4 * em, r.top + r.height - 1.3 * em, 1,
                          "coarse level", grey);
    ui_paint_text(r.left + 0.4 * em, r.top + (r.height - em) / 2, 0, sides[slice->axis][0], grey);
    ui_paint_text(r.left + r.width / 2, r.top + 0.3 * em, 0.5, sides[slice->axis][1], grey);
    if (ui_placed) {
        ui_placed(slice->slot < 3 ? names[slice->axis] : "Enlarged", r);
        ui_placed("Slice title", slice_title(slice));
    }
}
