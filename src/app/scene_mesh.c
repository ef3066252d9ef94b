#include "app/scene_mesh.h"

#include "app/paths.h"
#include "app/report.h"
#include "base/common.h"

#include <stdlib.h>

// Cool colours, which stand out from the warm ones of most transfer functions.
static const float palette[][3] = {
    {0.35F, 0.70F, 0.95F}, {0.40F, 0.85F, 0.55F}, {0.72F, 0.58F, 0.98F}, {0.95F, 0.85F, 0.30F}};

static const double degree = M_PI / 180;

opr_status scene_mesh_load(scene_mesh *self, const mesh_settings *options, listener heard,
                           opr_error *err)
{
    *self = (scene_mesh){.options = *options};
    OPR_TRY(open_mesh(options, heard, &self->mesh, err));
    if (self->mesh->triangle_count && shade_mesh(self->mesh, &self->corners, err) != OPR_OK) {
        scene_mesh_release(self);
        return blame_file(options->path, err);
    }
    snprintf(self->name, sizeof self->name, "%s", last_component(options->path));
    return OPR_OK;
}

void scene_mesh_release(scene_mesh *self)
{
    opr_mesh_destroy(&self->mesh);
    free(self->corners);
    self->corners = NULL;
}

bool scene_mesh_is_read_as(const scene_mesh *self, const mesh_settings *options)
{
    const mesh_settings *own = &self->options;
    return own->path == options->path && own->space == options->space &&
           own->scale == options->scale;
}

bool scene_mesh_color(const scene_mesh *self, int place, double rgb[3])
{
    const double *chosen = self->options.color;
    for (int i = 0; i < 3; i++)
        rgb[i] = isnan(*chosen) ? palette[(size_t)place % OPR_COUNT(palette)][i] : chosen[i];
    return self->mesh->colors && isnan(*chosen);
}

static bounds box_as_read(const scene_mesh *self)
{
    bounds box;
    memcpy(box.low, self->mesh->low_mm, sizeof box.low);
    memcpy(box.high, self->mesh->high_mm, sizeof box.high);
    return box;
}

pose scene_mesh_pose(const scene_mesh *self)
{
    pose made;
    double centre[3], turned[3] = {0, 0, 0};
    bounds_centre(box_as_read(self), centre);
    memcpy(made.axes, world_axes, sizeof made.axes);
    for (int axis = 0; axis < 3; axis++) {
        for (int about = 0; about < 3; about++)
            rotate(made.axes[axis], world_axes[about], self->options.turn[about] * degree);
        advance(turned, made.axes[axis], centre[axis], turned);
    }
    for (int i = 0; i < 3; i++)
        made.offset[i] = centre[i] - turned[i] + self->options.move[i];
    return made;
}

void pose_apply(const pose *self, const float point[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = self->axes[0][i] * point[0] + self->axes[1][i] * point[1] +
                 self->axes[2][i] * point[2] + self->offset[i];
}

void scene_mesh_centre(const scene_mesh *self, double out[3])
{
    bounds_centre(box_as_read(self), out);
    advance(out, self->options.move, 1, out);
}

void scene_mesh_place(scene_mesh *self, const double centre[3])
{
    double read[3];
    bounds_centre(box_as_read(self), read);
    advance(centre, read, -1, self->options.move);
}

void scene_mesh_turn(scene_mesh *self, const double axis[3], double angle)
{
    pose now = scene_mesh_pose(self);
    for (int i = 0; i < 3; i++)
        rotate(now.axes[i], axis, angle);
    const double *x = now.axes[0], *y = now.axes[1], *z = now.axes[2], level = hypot(x[0], x[1]);
    // With its x axis upright, turns about x and z are the same, and z takes all of it.
    const double angles[3] = {level > 1e-9 ? atan2(y[2], z[2]) : 0, atan2(-x[2], level),
                              level > 1e-9 ? atan2(x[1], x[0]) : atan2(-y[0], y[1])};
    for (int i = 0; i < 3; i++)
        self->options.turn[i] = round(angles[i] / degree * 1e9) / 1e9 + 0.0;
}

bounds scene_mesh_bounds(const scene_mesh *self)
{
    const pose now = scene_mesh_pose(self);
    bounds box = empty_bounds;
    for (int corner = 0; corner < 8; corner++) {
        double p[3];
        bounds_corner(box_as_read(self), corner, p);
        pose_apply(&now, (float[]){(float)p[0], (float)p[1], (float)p[2]}, p);
        bounds_include(&box, p);
    }
    return box;
}
