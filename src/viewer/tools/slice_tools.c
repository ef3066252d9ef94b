#include "viewer/tools/slice_tools.h"

#include "document/slice_window.h"
#include "session/slice_layers.h"

#include <string.h>

static const double most_zoom = 1000;

// ---- The layout ----

void slices_set(editor *self, slice_settings wanted)
{
    slice_settings *now = &self->doc->settings.slices;
    const slice_settings before = *now;
    opr_error err;
    *now = wanted;
    if (!feedback_check(self->out, document_load_slices(self->doc, &err), &err))
        *now = before;
    self->last_panes = now->layout >= LAYOUT_FOUR ? now->layout : self->last_panes;
    self->out->picture_is_stale |= now->plane != before.plane;
    editor_noted(self);
}

void slices_set_layout(editor *self, layout_kind wanted)
{
    slice_settings settings = self->doc->settings.slices;
    settings.layout = wanted == LAYOUT_3D ? LAYOUT_DEFAULT : wanted;
    slices_set(self, settings);
}

void slices_toggle(editor *self)
{
    slices_set_layout(
        self, layout_has_slices(self->doc->settings.slices.layout) ? LAYOUT_3D : self->last_panes);
}

void slices_enlarge(editor *self, int axis)
{
    slices_set_layout(self, self->doc->settings.slices.layout >= LAYOUT_FOUR ? layout_of_axis(axis)
                                                                             : self->last_panes);
}

// ---- The cursor and the view ----

void slices_set_cursor(editor *self, const double point[3], bool reveal)
{
    slice_settings *now = &self->doc->settings.slices;
    for (int i = 0; i < 3; i++)
        now->cursor.value[i] = clamp(point[i], -FARTHEST_MM, FARTHEST_MM);
    now->cursor.is_set = true;
    if (reveal && now->view.zoom > 0)
        memcpy(now->view.centre, now->cursor.value, sizeof now->view.centre);
    self->out->overlay_is_stale = true;
    self->out->picture_is_stale |= layout_axis(now->plane) != PANE_3D;
}

void slices_click(editor *self, double point[3], bool reveal)
{
    if (slices_are_shown(&self->doc->settings.slices))
        slices_snap(self->doc, point);
    slices_set_cursor(self, point, reveal);
}

void slices_step(editor *self, const pane *slice, double steps)
{
    double cursor[3];
    slices_cursor(self->doc, cursor);
    slice_step(self->doc, &slice->eye, steps, cursor);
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

bool slices_window(editor *self, double range[2])
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    instance_list list;
    document_list_instances(self->doc, &list);
    slice_window_of(one.item, one.place, range);
    return slices_use_window(one.item, list.count && one.item != list.items[0]) &&
           range[0] < range[1];
}
