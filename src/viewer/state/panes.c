#include "viewer/state/panes.h"

#include <string.h>

static const double panel_units = 320;

const ui_ink axis_inks[3] = {UI_INK(245, 100, 90, 255), UI_INK(95, 205, 105, 255),
                             UI_INK(105, 165, 255, 255)};

bounds slices_bounds(const document *doc)
{
    return (doc->volume_count ? document_bounds_of_volumes : document_bounds)(doc);
}

void slices_cursor(const document *doc, double out[3])
{
    const optional_vector *cursor = &doc->settings.slices.cursor;
    if (cursor->is_set)
        memcpy(out, cursor->value, sizeof cursor->value);
    else
        bounds_centre(slices_bounds(doc), out);
}

double panel_width(const window_layout *self)
{
    return self->show_panel ? fmin(round(panel_units * self->scale), self->width) : 0;
}

ui_rect free_area(const window_layout *self)
{
    const double left = panel_width(self), room = self->width - left;
    const double column =
        self->doc->settings.slices.shown ? floor(fmin(self->height / 3.0, room / 3)) : 0;
    return (ui_rect){left, 0, room - column, self->height};
}

int picture_shift(const window_layout *self)
{
    const ui_rect area = free_area(self);
    return (int)(area.left + (area.width - self->width) / 2);
}

// As radiologists look at them: from the feet, from the front, and from the left.
static pane slice_pane(const window_layout *self, int axis, int slot, ui_rect rect)
{
    static const double backs[3][3] = {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    static const double ups[3][3] = {{0, 0, 1}, {0, 0, 1}, {0, -1, 0}};
    const bounds box = slices_bounds(self->doc);
    const slice_view *view = &self->doc->settings.slices.view;
    pane made = {.frame = rect, .visible = rect, .axis = axis, .slot = slot};
    camera *eye = &made.eye;
    camera_look_from(eye, backs[axis], ups[axis]);
    double size[3], cursor[3];
    advance(box.high, box.low, -1, size);
    eye->distance = sqrt(dot(size, size)) + 1e-30;
    eye->ortho_height =
        1.15 * fmax(fabs(dot(size, eye->up)), dot(size, eye->right) * rect.height / rect.width);
    eye->ortho_height = fmax(eye->ortho_height, 1e-3 * eye->distance) / fmax(view->zoom, 1);
    bounds_centre(box, eye->target);
    if (view->zoom > 0)
        memcpy(eye->target, view->centre, sizeof eye->target);
    slices_cursor(self->doc, cursor);
    eye->target[axis] = cursor[axis];
    return made;
}

int panes_list(const window_layout *self, pane out[MAX_PANES])
{
    const ui_rect area = free_area(self);
    const double left = area.left + area.width, width = self->width - left;
    out[0] = (pane){*self->eye, {picture_shift(self), 0, self->width, self->height}, area, -1, -1};
    if (width < 2 || self->height < 6)
        return 1;
    if (self->enlarged)
        out[0] = slice_pane(self, self->enlarged - 1, 3, area);
    for (int row = 0; row < 3; row++) {
        const double top = floor(row * self->height / 3.0);
        const double bottom = floor((row + 1) * self->height / 3.0);
        out[1 + row] = slice_pane(self, 2 - row, row, (ui_rect){left, top, width, bottom - top});
    }
    return 4;
}

bool panes_find(const window_layout *self, const double pixel[2], pane *out)
{
    pane all[MAX_PANES];
    for (int i = panes_list(self, all) - 1; i >= 0; i--)
        if (ui_contains(all[i].visible, pixel)) {
            *out = all[i];
            return true;
        }
    return false;
}

ui_rect slice_title(const pane *slice)
{
    return (ui_rect){slice->frame.left, slice->frame.top, 5.5 * ui_em(), 1.6 * ui_em()};
}

bool pane_project(const pane *self, const double point[3], double pixel[2])
{
    const ui_rect r = self->frame;
    const bool is_ahead = camera_project(&self->eye, point, pixel);
    pixel[0] = r.left + r.width / 2 + pixel[0] * r.height;
    pixel[1] = r.top + (0.5 - pixel[1]) * r.height;
    return is_ahead && fabs(pixel[0]) + fabs(pixel[1]) < 1e7;
}

void pane_ray(const pane *self, const double pixel[2], double origin[3], double direction[3])
{
    const ui_rect r = self->frame;
    const double place[2] = {(pixel[0] - r.left - r.width / 2) / r.height,
                             0.5 - (pixel[1] - r.top) / r.height};
    camera_ray(&self->eye, place, origin, direction);
}

void pane_point(const pane *self, const double pixel[2], double point[3])
{
    double direction[3];
    pane_ray(self, pixel, point, direction);
    advance(point, direction, -self->eye.distance / dot(direction, self->eye.back), point);
    if (self->axis >= 0) // without rounding
        point[self->axis] = self->eye.target[self->axis];
}

double pane_pixel_mm(const pane *self, const double point[3])
{
    camera there = self->eye;
    camera_centre_on(&there, point);
    return camera_view_height(&there) / self->frame.height;
}

void pane_paint_line(const pane *self, const double from[3], const double to[3], double ems,
                     ui_ink color)
{
    double a[2], b[2];
    if (pane_project(self, from, a) && pane_project(self, to, b))
        ui_paint_line(a, b, ems * ui_em(), color);
}
