#include "viewer/tools/handle_drag.h"

#include "viewer/tools/edit_marks.h"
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
    } else if (held->kind == HANDLE_MESH_AXIS && edits_mesh(self)) {
        double *along = &edits_mesh(self)->settings.slide;
        *along = clamp(*along + mm, -FARTHEST_MM, FARTHEST_MM);
        edits_mesh_moved(self);
    }
}

// It moves in the plane of the view, since in 3D the mesh itself lies under the pointer.
static void move_aim(editor *self, const pane *over, const handle *held, const double pixels[2])
{
    mesh_settings *own = &edits_mesh(self)->settings;
    optional_line moved = own->aim;
    double *end = moved.value[held->index];
    const double pixel_mm = pane_pixel_mm(over, end), slid = own->slide;
    advance(end, over->eye.right, pixels[0] * pixel_mm, end);
    advance(end, over->eye.up, -pixels[1] * pixel_mm, end);
    edits_aim_mesh(self, moved.value[0], moved.value[1]);
    own->slide = slid;
}

// It lands on what shows there. A sphere's rim stays in the plane of its centre.
static void move_mark(editor *self, scene_renderer *renderer, const pane *over, const handle *held,
                      const double to[2])
{
    const int grips = mark_grip_count(held->mark), index = held->index / grips;
    const int grip = held->index % grips;
    pane level = *over;
    double point[3];
    if (index >= self->doc->settings.marks[held->mark].count)
        return;
    if (held->mark == MARK_SPHERE && grip) {
        const double depth = dot(held->at, over->eye.back) - dot(over->eye.target, over->eye.back);
        level.eye.distance -= depth;
        advance(level.eye.target, level.eye.back, depth, level.eye.target);
        pane_point(&level, to, point);
    } else if (!probe_point(self, renderer, over, to, point)) {
        return;
    }
    edits_move_mark(self, held->mark, index, grip, point);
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
    if (held->kind < HANDLE_PLANE_TILT) {
        slide(self, held, distance_dragged(over, held->at, held->axis, pixels));
    } else if (held->kind < HANDLE_MESH) {
        turn(self, over, held, pixels);
    } else if (held->kind == HANDLE_MESH && edits_mesh(self)) {
        double *move = edits_mesh(self)->settings.move;
        advance(move, over->eye.right, pixels[0] * pane_pixel_mm(over, held->at), move);
        advance(move, over->eye.up, -pixels[1] * pane_pixel_mm(over, held->at), move);
        edits_mesh_moved(self);
    } else if (held->kind == HANDLE_AIM && edits_mesh(self)) {
        move_aim(self, over, held, pixels);
    } else if (held->kind == HANDLE_MARK) {
        move_mark(self, renderer, over, held, to);
    }
}
