#include "viewer/tools/slice_tools.h"

#include <string.h>

static const double most_zoom = 1000;

void slices_set_cursor(editor *self, const double point[3], bool reveal)
{
    slice_settings *now = &self->doc->settings.slices;
    for (int i = 0; i < 3; i++)
        now->cursor.value[i] = clamp(point[i], -FARTHEST_MM, FARTHEST_MM);
    now->cursor.is_set = true;
    if (reveal && now->view.zoom > 0)
        memcpy(now->view.centre, now->cursor.value, sizeof now->view.centre);
    self->out->overlay_is_stale = true;
}

// By the first volume's voxels.
void slices_step(editor *self, int axis, double steps)
{
    const bounds box = slices_bounds(self->doc);
    double cursor[3], step_mm = (box.high[axis] - box.low[axis]) / 100;
    if (self->doc->volume_count) {
        const document_volume *first = self->doc->volumes;
        const opr_matrix grid =
            opr_matrix_multiply(document_volume_pose(first),
                                opr_matrix_of(opr_volume_header(first->volume)->index_to_lps));
        const double *m = grid.m;
        step_mm = fmax(fmax(fabs(m[axis]), fabs(m[4 + axis])), fabs(m[8 + axis]));
    }
    slices_cursor(self->doc, cursor);
    const double moved = cursor[axis] + steps * step_mm;
    if (steps > 0 ? moved <= box.high[axis] : moved >= box.low[axis])
        cursor[axis] = moved;
    slices_set_cursor(self, cursor, false);
}

static slice_view *own_view(editor *self)
{
    slice_view *view = &self->doc->settings.slices.view;
    if (view->zoom == 0) {
        bounds_centre(slices_bounds(self->doc), view->centre);
        view->zoom = 1;
    }
    self->out->overlay_is_stale = true;
    return view;
}

void slices_pan(editor *self, const pane *slice, const double pixels[2])
{
    double *view = own_view(self)->centre;
    const double pixel_mm = pane_pixel_mm(slice, view);
    advance(view, slice->eye.right, -pixels[0] * pixel_mm, view);
    advance(view, slice->eye.up, pixels[1] * pixel_mm, view);
}

// The cursor stays where it is on the screen. All the way out, they show everything again.
void slices_zoom(editor *self, double factor)
{
    slice_view *view = own_view(self);
    double cursor[3];
    const double zoom = clamp(view->zoom * factor, 1, most_zoom);
    slices_cursor(self->doc, cursor);
    for (int i = 0; i < 3; i++)
        view->centre[i] = cursor[i] + (view->centre[i] - cursor[i]) * view->zoom / zoom;
    view->zoom = zoom;
    if (zoom == 1)
        *view = (slice_view){0};
}

void slices_greys(editor *self, int volume, double range[2])
{
    const document_volume *item = &self->doc->volumes[volume];
    memcpy(range, item->settings.slice_range, sizeof item->settings.slice_range);
    if (range[0] < range[1] ||
        (document_volume_has_ramp(item) && item->channels.numbers[0] != OPR_CHANNEL_RGB))
        return;
    int first_channel = 0;
    for (int i = 0; i < volume; i++)
        first_channel += self->doc->volumes[i].channels.count;
    histogram_sample_range(editor_histogram(self, first_channel), 0.002, range);
}
