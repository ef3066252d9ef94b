// From a pixel and its depth to a ray, and from a ray to its path through one volume.
//
// t counts steps along a ray. Segment k runs from t = k to k + 1 and is sampled at its middle. That
// lattice belongs to the ray alone, so nothing that shortens a ray ever moves a sample.
#ifndef OPR_KERNELS_RAY_H
#define OPR_KERNELS_RAY_H

#include "kernels/vector.h"

typedef struct opr_ray {
    opr_vec3 anchor, direction; // in scene space; the direction has length 1
    float eye;                  // the t of the eye
    float start;
    float stops[OPR_MAX_STOPS]; // in rising order
} opr_ray;

// A ray in the index space of one volume.
typedef struct opr_path {
    opr_vec3 origin, step;
    opr_vec3 per_step; // 1 / step
    opr_vec3 heading;  // in scene space, for lighting
    float enter, leave;
} opr_path;

OPR_KERNEL float opr_linear_at(opr_linear f, float x, float y)
{
    return f.centre + f.per_x * x + f.per_y * y;
}

OPR_KERNEL opr_vec3 opr_linear3_at(const opr_linear f[3], float x, float y)
{
    return opr_vec(opr_linear_at(f[0], x, y), opr_linear_at(f[1], x, y), opr_linear_at(f[2], x, y));
}

// Window depth is linear in homogeneous coordinates, under any projection. Blending the near and
// far planes by it avoids the cancellation in the usual formula with its (far - near) terms.
OPR_KERNEL float opr_height_at_depth(const opr_camera *camera, float x, float y, float depth)
{
    const float height = opr_linear_at(camera->near_height, x, y) * (1 - depth) +
                         opr_linear_at(camera->far_height, x, y) * depth;
    const float w = opr_linear_at(camera->near_w, x, y) * (1 - depth) +
                    opr_linear_at(camera->far_w, x, y) * depth;
    return w > 0 ? height / w : FLT_MAX;
}

OPR_KERNEL opr_ray opr_ray_through(const opr_camera *camera, float x, float y, float depth)
{
    const opr_vec3 direction = opr_linear3_at(camera->direction, x, y);
    const float length = sqrtf(opr_dot(direction, direction));
    opr_ray ray;
    ray.anchor = opr_linear3_at(camera->anchor, x, y);
    ray.direction = opr_scaled(direction, 1 / length);
    ray.eye = camera->eye_height * length;
    ray.start = opr_height_at_depth(camera, x, y, 0) * length;
    ray.stops[0] = opr_height_at_depth(camera, x, y, depth) * length;
    return ray;
}

// Finite even for zero, so that a ray along a face never multiplies 0 by infinity.
OPR_KERNEL float opr_reciprocal(float x)
{
    return 1 / (fabsf(x) > 1e-20F ? x : 1e-20F);
}

OPR_KERNEL void opr_clip_to_slab(opr_path *path, float origin, float per_step, int voxels)
{
    const float a = (-0.5F - origin) * per_step;
    const float b = ((float)voxels - 0.5F - origin) * per_step;
    path->enter = opr_max(path->enter, opr_min(a, b));
    path->leave = opr_min(path->leave, opr_max(a, b));
}

OPR_KERNEL opr_path opr_path_through(const opr_medium *medium, const opr_ray *ray)
{
    opr_path path;
    path.origin =
        opr_along(medium->index_of_origin, opr_transform(medium->to_index, ray->anchor), 1);
    path.step = opr_transform(medium->to_index, ray->direction);
    path.per_step = opr_vec(opr_reciprocal(path.step.x), opr_reciprocal(path.step.y),
                            opr_reciprocal(path.step.z));
    path.heading = ray->direction;
    // The host refuses a scene that would reach these; they keep a degenerate ray's loop finite.
    path.enter = -(float)OPR_MAX_STEPS;
    path.leave = (float)OPR_MAX_STEPS;
    opr_clip_to_slab(&path, path.origin.x, path.per_step.x, medium->field.size[0]);
    opr_clip_to_slab(&path, path.origin.y, path.per_step.y, medium->field.size[1]);
    opr_clip_to_slab(&path, path.origin.z, path.per_step.z, medium->field.size[2]);
    return path;
}

// The t of segment k's sample.
OPR_KERNEL float opr_middle_of(int k)
{
    return (float)k + 0.5F;
}

OPR_KERNEL opr_vec3 opr_point_at(const opr_path *path, float t)
{
    return opr_along(path->origin, path->step, t);
}

#endif
