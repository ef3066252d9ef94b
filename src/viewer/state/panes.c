#include "viewer/state/panes.h"

#include "session/annotations.h"

static const double panel_units = 320;

const ui_ink axis_inks[3] = {UI_INK(245, 100, 90, 255), UI_INK(95, 205, 105, 255),
                             UI_INK(105, 165, 255, 255)};

double panel_width(const window_layout *self)
{
    return self->show_panel ? fmin(round(panel_units * self->scale), self->width) : 0;
}

ui_rect free_area(const window_layout *self)
{
    return (ui_rect){panel_width(self), 0, self->width - panel_width(self), self->height};
}

void picture_size(const window_layout *self, int size[2])
{
    const bool has_slices = layout_has_slices(self->doc->settings.slices.layout);
    size[0] = (int)fmax(has_slices ? free_area(self).width : self->width, 1);
    size[1] = (int)fmax(self->height, 1);
}

double picture_em(const window_layout *self)
{
    int size[2];
    picture_size(self, size);
    return annotation_em(self->doc, size[0], size[1]);
}

static int list_frames(const window_layout *self, layout_pane out[MAX_PANES])
{
    const ui_rect area = free_area(self);
    int size[2];
    picture_size(self, size);
    const int count = layout_panes(self->doc->settings.slices.layout, size[0], size[1], out);
    for (int i = 0; i < count; i++)
        out[i].left += (int)(area.left + (area.width - size[0]) / 2);
    return count;
}

layout_pane first_frame(const window_layout *self)
{
    layout_pane all[MAX_PANES];
    list_frames(self, all);
    return *all;
}

int panes_list(const window_layout *self, pane out[MAX_PANES])
{
    layout_pane frames[MAX_PANES];
    const int count = list_frames(self, frames);
    for (int i = 0; i < count; i++) {
        const layout_pane *own = &frames[i];
        const ui_rect frame = {own->left, self->height - own->bottom - own->height, own->width,
                               own->height};
        out[i] = (pane){own->axis == PANE_3D
                            ? *self->eye
                            : slice_camera(self->doc, own->axis, frame.width / frame.height),
                        frame, count == 1 ? free_area(self) : frame, own->axis};
    }
    return count;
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

ui_rect slice_title(const window_layout *self, const pane *slice)
{
    return (ui_rect){slice->frame.left, slice->frame.top, 6 * picture_em(self),
                     1.6 * picture_em(self)};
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
    for (int i = 0; i < 3; i++) // without rounding
        point[i] = fabs(self->eye.back[i]) == 1 ? self->eye.target[i] : point[i];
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
