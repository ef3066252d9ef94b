// From a pixel and its depth to a ray, and from a ray to its path through one volume.
//
// t counts steps along a ray. Segment k runs from t = k to k + 1 and is sampled at its middle. That
// lattice belongs to the ray alone: it does not start where the ray enters a volume.
#ifndef OPR_KERNELS_RAY_H
#define OPR_KERNELS_RAY_H

#include "kernels/vector.h"

typedef struct opr_ray {
    opr_vec3 anchor, direction; // in scene space; the direction has length 1
    float x, y;                 // on the screen
    float steps_per_height;
    float start;
    float stops[OPR_MAX_STOPS]; // in rising order
} opr_ray;

// A ray in the grid space of one volume.
typedef struct opr_path {
    opr_vec3 origin, step;
    opr_vec3 heading; // in scene space, for lighting
    float enter, leave;
    int cut; // the plane through which it enters, or 0 if that is no cut
} opr_path;

// Where a batch's segments lie along a path.
typedef struct opr_segments {
    float start;
    int stride;
} opr_segments;

OPR_KERNEL float opr_linear_at(opr_linear f, float x, float y)
{
    return f.centre + f.per_x * x + f.per_y * y;
}

OPR_KERNEL opr_vec3 opr_linear3_at(const opr_linear f[3], float x, float y)
{
    return opr_vec(opr_linear_at(f[0], x, y), opr_linear_at(f[1], x, y), opr_linear_at(f[2], x, y));
}

// Window depth is linear in homogeneous coordinates, under any projection. Blending the near and
// far planes by it avoids the cancellation in the usual formula with its (far - near) terms, and
// keeps all the precision of reversed Z.
OPR_KERNEL float opr_t_between_planes(const opr_camera *camera, const opr_ray *ray, float near,
                                      float far)
{
    const float height = opr_linear_at(camera->near_height, ray->x, ray->y) * near +
                         opr_linear_at(camera->far_height, ray->x, ray->y) * far;
    const float w = opr_linear_at(camera->near_w, ray->x, ray->y) * near +
                    opr_linear_at(camera->far_w, ray->x, ray->y) * far;
    return w > 0 ? height / w * ray->steps_per_height : FLT_MAX;
}

OPR_KERNEL float opr_t_at_depth(const opr_camera *camera, const opr_ray *ray, float depth)
{
    if (camera->log_range > 0) {
        const float w = exp2f(opr_saturate(depth) * camera->log_range) - 1;
        return (camera->eye_height + w * camera->height_per_w) * ray->steps_per_height;
    }
    const float sign = camera->far_depth > camera->near_depth ? 1.0F : -1.0F;
    return opr_t_between_planes(camera, ray, opr_max((camera->far_depth - depth) * sign, 0),
                                opr_max((depth - camera->near_depth) * sign, 0));
}

// The inverse of opr_t_at_depth().
OPR_KERNEL float opr_depth_at_t(const opr_camera *camera, const opr_ray *ray, float t)
{
    const float height = t / ray->steps_per_height;
    if (camera->log_range > 0)
        return log2f(1 + (height - camera->eye_height) / camera->height_per_w) / camera->log_range;
    const float far = height * opr_linear_at(camera->near_w, ray->x, ray->y) -
                      opr_linear_at(camera->near_height, ray->x, ray->y);
    const float near = opr_linear_at(camera->far_height, ray->x, ray->y) -
                       height * opr_linear_at(camera->far_w, ray->x, ray->y);
    return camera->far_depth + (camera->near_depth - camera->far_depth) * near / (near + far);
}

// Its stops are left to the caller.
OPR_KERNEL opr_ray opr_ray_through(const opr_camera *camera, float x, float y)
{
    const opr_vec3 direction = opr_linear3_at(camera->direction, x, y);
    opr_ray ray;
    ray.x = x;
    ray.y = y;
    ray.steps_per_height = sqrtf(opr_dot(direction, direction));
    ray.anchor = opr_linear3_at(camera->anchor, x, y);
    ray.direction = opr_scaled(direction, 1 / ray.steps_per_height);
    ray.start = opr_t_between_planes(camera, &ray, 1, 0);
    return ray;
}

OPR_KERNEL void opr_clip_to_slab(opr_path *path, float origin, float step, float low, float high)
{
    // Finite even for zero, so that a ray along a face never multiplies 0 by infinity.
    const float per_step = 1 / (fabsf(step) > 1e-20F ? step : 1e-20F);
    const float a = (low - origin) * per_step, b = (high - origin) * per_step;
    path->enter = opr_max(path->enter, opr_min(a, b));
    path->leave = opr_min(path->leave, opr_max(a, b));
}

OPR_KERNEL void opr_clip_to_box(opr_path *path, opr_vec3 low, opr_vec3 high)
{
    opr_clip_to_slab(path, path->origin.x, path->step.x, low.x, high.x);
    opr_clip_to_slab(path, path->origin.y, path->step.y, low.y, high.y);
    opr_clip_to_slab(path, path->origin.z, path->step.z, low.z, high.z);
}

// From the ray's start to its last stop. It is empty unless `enter` < `leave`.
OPR_KERNEL opr_path opr_path_through(const opr_medium *medium, const opr_ray *ray)
{
    opr_path path;
    path.origin = opr_map(&medium->to_grid, ray->anchor);
    path.step = opr_transform(medium->to_grid.rows, ray->direction);
    path.cut = 0;
    path.heading = ray->direction;
    // The host refuses a scene that would reach these; they keep a degenerate ray's loop finite.
    path.enter = opr_max(ray->start, -(float)OPR_MAX_STEPS);
    path.leave = opr_min(ray->stops[1], (float)OPR_MAX_STEPS);
    opr_clip_to_box(&path, medium->low, medium->high);
    return path;
}

// Span s holds the segments from t = s x OPR_SPAN on.
OPR_KERNEL int opr_span_at(float t)
{
    return (int)opr_floor(t * (1.0F / OPR_SPAN));
}

OPR_KERNEL opr_vec3 opr_point_at(const opr_path *path, float t)
{
    return opr_along(path->origin, path->step, t);
}

OPR_KERNEL opr_vec3 opr_first_middle(const opr_path *path, opr_segments at)
{
    return opr_point_at(path, at.start + 0.5F * (float)at.stride);
}

OPR_KERNEL float opr_segment_end(const opr_path *path, opr_segments at, int i)
{
    return opr_clamp(at.start + (float)at.stride * (float)(i + 1), path->enter, path->leave);
}

// Of the part that the path covers.
OPR_KERNEL float opr_segment_length(const opr_path *path, opr_segments at, int i)
{
    return opr_segment_end(path, at, i) - opr_segment_end(path, at, i - 1);
}

OPR_KERNEL bool opr_covers(const opr_path *path, opr_segments at)
{
    return at.start >= path->enter && at.start + (float)(at.stride * OPR_SPAN) <= path->leave;
}

#endif
