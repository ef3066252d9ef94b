// Finds a scene's rays from its matrices, in double precision. Scenes and targets have been
// resolved.
#ifndef OPR_RENDER_CAMERA_H
#define OPR_RENDER_CAMERA_H

#include "base/matrix.h"
#include "kernels/params.h"

// Where scene space lies in anchor space.
typedef struct opr_scene_space {
    double centre_mm[3];
    double step_mm;
    double radius, half_sides[3]; // of the box around the volumes, in steps
} opr_scene_space;

opr_scene_space opr_scene_space_of(const opr_scene *scene, double step_mm);

// With steps of a thousandth of the radius, for work that takes no samples.
opr_scene_space opr_nominal_space(const opr_scene *scene);

// The camera, in scene space.
typedef struct opr_optics {
    opr_matrix from_clip;
    double near_z, far_z, up; // in normalized device coordinates
    double height_per_w;      // 0 in an orthographic view
    double eye[3], right[3], above[3];
    double normal[3]; // of the plane on which rays start; it points away from the eye
    double offset;    // height = normal . point - offset
} opr_optics;

// The fields of opr_camera, for one point of the screen.
typedef struct opr_exact_ray {
    double origin[3], direction[3];
    double near_height, near_w, far_height, far_w;
} opr_exact_ray;

opr_status opr_find_optics(const opr_scene *scene, const opr_target *target,
                           const opr_scene_space *space, opr_optics *lens, opr_error *err);
opr_exact_ray opr_exact_ray_at(const opr_optics *lens, double x, double y);

// The side of a pixel, at a distance along the view from the centre of the volumes. All of it is in
// anchor space.
typedef struct opr_pixel_footprint {
    double at_centre, growth;
    double nearest, farthest; // the distances between which the volumes may show
} opr_pixel_footprint;

opr_pixel_footprint opr_pixel_footprint_of(const opr_optics *lens, const opr_scene_space *space,
                                           int width, int height);

opr_camera opr_camera_of(const opr_scene *scene, const opr_target *target, const opr_optics *lens);

#endif
