// One mesh of the scene, and where it stands.
#ifndef APP_SCENE_MESH_H
#define APP_SCENE_MESH_H

#include "app/files.h"
#include "app/normals.h"
#include "base/vector.h"

typedef struct scene_mesh {
    opr_mesh *mesh;
    shaded_vertex *corners; // NULL for points
    char name[256];
    mesh_settings options; // as they stand now; without a path, it came from no file
} scene_mesh;

// On failure there is nothing to release.
opr_status scene_mesh_load(scene_mesh *self, const mesh_settings *options, listener heard,
                           opr_error *err);
void scene_mesh_release(scene_mesh *self);

// Whether loading it with these options would give the same vertices.
bool scene_mesh_is_read_as(const scene_mesh *self, const mesh_settings *options);

static inline bool scene_mesh_is_visible(const scene_mesh *self)
{
    return !self->options.hidden && self->options.opacity > 0;
}

// Its place among the scene's meshes gives it a colour, if nothing else does. Returns whether its
// vertices' own colours show instead.
bool scene_mesh_color(const scene_mesh *self, int place, double rgb[3]);

// What --mesh-turn and --mesh-move do to it.
typedef struct pose {
    double axes[3][3]; // where each of the world's ends up
    double offset[3];
} pose;

pose scene_mesh_pose(const scene_mesh *self);
void pose_apply(const pose *self, const float point[3], double out[3]);

// The point that it turns about.
void scene_mesh_centre(const scene_mesh *self, double out[3]);
void scene_mesh_place(scene_mesh *self, const double centre[3]);
void scene_mesh_turn(scene_mesh *self, const double axis[3], double angle);
bounds scene_mesh_bounds(const scene_mesh *self);

#endif
