#include "viewer/tools/handle_drag.h"

#include "viewer/tools/edit_shapes.h"
#include "viewer/tools/probe.h"

#include <string.h>

// How many millimetres along a unit direction the pointer has gone. One that points at the eye has
// no direction on the screen, so there a drag upwards pushes it away.
static double distance_dragged(const pane *over, const double at[3], const double direction[3],
                               const double pixels[2])
{
    const double pixel_mm = pane_pixel_mm(over, at);
    double ahead[3], a[2], b[2];
    advance(at, direction, pixel_mm, ahead);
    if (!pane_project(over, at, a) || !pane_project(over, ahead, b))
        return 0;
    const double x = b[0] - a[0], y = b[1] - a[1];
    if (hypot(x, y) < 0.25)
        return pixels[1] * copysign(pixel_mm, dot(direction, over->eye.back));
    return (pixels[0] * x + pixels[1] * y) / (x * x + y * y) * pixel_mm;
}

static void slide(editor *self, handle *held, double mm)
{
    advance(held->at, held->axis, mm, held->at);
    if (held->kind == HANDLE_CROP) {
        edits_set_crop_face(self, held->index, held->at[held->index % 3]);
    } else if (held->kind == HANDLE_PLANE_SLIDE && edits_plane(self)) {
        edits_set_plane(self, held->axis, held->at);
    } else if (held->kind == HANDLE_MESH_SLIDE && edits_mesh(self)) {
        double *move = edits_mesh(self)->settings.move;
        advance(move, held->axis, mm, move);
        edits_mesh_moved(self);
    }
}

// The drag counts along the tangent where the handle was taken, however far it has turned.
static void turn(editor *self, const pane *over, const handle *held, const double pixels[2])
{
    double radius[3], tangent[3], normal[3];
    advance(held->at, held->pivot, -1, radius);
    cross(held->axis, radius, tangent);
    const double length = normalize(tangent);
    const double angle = distance_dragged(over, held->at, tangent, pixels) / length;
    if (held->kind == HANDLE_MESH_RING && edits_mesh(self)) {
        document_mesh_turn(edits_mesh(self), held->axis, angle);
        edits_mesh_moved(self);
    } else if (held->kind == HANDLE_PLANE_TILT && edits_plane(self)) {
        rotate(memcpy(normal, edits_plane(self)->normal, sizeof normal), held->axis, angle);
        edits_set_plane(self, normal, held->pivot);
    }
}

void handle_drag(editor *self, scene_renderer *renderer, const pane *over, handle *held,
                 const double from[2], const double to[2])
{
    const double pixels[2] = {to[0] - from[0], to[1] - from[1]};
    ruler_list *rulers = &self->doc->settings.view.rulers;
    if (held->kind < HANDLE_PLANE_TILT) {
        slide(self, held, distance_dragged(over, held->at, held->axis, pixels));
    } else if (held->kind < HANDLE_MESH) {
        turn(self, over, held, pixels);
    } else if (held->kind == HANDLE_MESH && edits_mesh(self)) {
        double *move = edits_mesh(self)->settings.move;
        advance(move, over->eye.right, pixels[0] * pane_pixel_mm(over, held->at), move);
        advance(move, over->eye.up, -pixels[1] * pane_pixel_mm(over, held->at), move);
        edits_mesh_moved(self);
    } else if (held->kind == HANDLE_RULER && held->index / 2 < rulers->count) {
        probe_point(self, renderer, over, to, rulers->items[held->index / 2].ends[held->index % 2]);
        editor_noted(self);
    }
}
