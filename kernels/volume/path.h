// A ray's path through one volume, and the segments into which it is cut.
//
// Segment k runs from t = k to k + 1, and is sampled at its middle. This lattice belongs to the ray
// alone: it does not start where the ray enters a volume. Skipping, clipping, further volumes and
// paging therefore never move a sample. Span s is the OPR_SPAN segments from t = s x OPR_SPAN on.
#ifndef OPR_KERNELS_VOLUME_PATH_H
#define OPR_KERNELS_VOLUME_PATH_H

#include "kernels/camera/ray.h"

// It is empty unless `t_min` < `t_max`.
typedef struct opr_path {
    opr_vec3 origin, step; // in grid space
    opr_vec3 direction;    // in scene space, for lighting
    float t_min, t_max;
    int entry_plane; // the clipping plane through which it enters, or 0 if it is none
} opr_path;

// The OPR_SPAN segments of a batch: from t = `start` on, each `stride` steps long.
typedef struct opr_segments {
    float start;
    int stride;
} opr_segments;

OPR_KERNEL void opr_clip_to_slab(opr_path *path, float origin, float step, float low, float high)
{
    // Finite even for zero, so that a ray along a face never multiplies 0 by infinity.
    const float per_step = 1 / (fabsf(step) > 1e-20F ? step : 1e-20F);
    const float a = (low - origin) * per_step, b = (high - origin) * per_step;
    path->t_min = opr_max(path->t_min, opr_min(a, b));
    path->t_max = opr_min(path->t_max, opr_max(a, b));
}

OPR_KERNEL void opr_clip_to_box(opr_path *path, opr_vec3 low, opr_vec3 high)
{
    opr_clip_to_slab(path, path->origin.x, path->step.x, low.x, high.x);
    opr_clip_to_slab(path, path->origin.y, path->step.y, low.y, high.y);
    opr_clip_to_slab(path, path->origin.z, path->step.z, low.z, high.z);
}

// The part of a ray that lies in the volume, between the near plane and `t_stop`.
OPR_KERNEL opr_path opr_path_through(const opr_medium *medium, const opr_ray *ray, float t_stop)
{
    opr_path path;
    path.origin = opr_map(&medium->to_grid, ray->origin);
    path.step = opr_transform(medium->to_grid.rows, ray->direction);
    path.entry_plane = 0;
    path.direction = ray->direction;
    // The host refuses a scene that would reach these; they keep a degenerate ray's loop finite.
    path.t_min = opr_max(ray->t_near, -(float)OPR_MAX_STEPS);
    path.t_max = opr_min(t_stop, (float)OPR_MAX_STEPS);
    opr_clip_to_box(&path, medium->low, medium->high);
    return path;
}

OPR_KERNEL opr_vec3 opr_point_at(const opr_path *path, float t)
{
    return opr_along(path->origin, path->step, t);
}

// Moves the origin, and so the lattice, along the ray. The path covers the same points as before,
// at a t that is less by `jitter`.
OPR_KERNEL void opr_jitter_path(opr_path *path, float jitter)
{
    path->origin = opr_point_at(path, jitter);
    path->t_min -= jitter;
    path->t_max -= jitter;
}

OPR_KERNEL bool opr_path_is_empty(const opr_path *path)
{
    return !(path->t_min < path->t_max);
}

OPR_KERNEL int opr_span_at(float t)
{
    return (int)opr_floor(t * (1.0F / OPR_SPAN));
}

OPR_KERNEL opr_segments opr_segments_from(int span, int stride)
{
    const opr_segments at = {(float)(span * OPR_SPAN), stride};
    return at;
}

// The t at which the path leaves segment i. With an i of -1, that at which it enters the first.
OPR_KERNEL float opr_segment_end(const opr_path *path, opr_segments at, int i)
{
    return opr_clamp(at.start + (float)at.stride * (float)(i + 1), path->t_min, path->t_max);
}

// Of the part that the path covers.
OPR_KERNEL float opr_segment_length(const opr_path *path, opr_segments at, int i)
{
    return opr_segment_end(path, at, i) - opr_segment_end(path, at, i - 1);
}

// Whether the path covers all of every segment.
OPR_KERNEL bool opr_covers(const opr_path *path, opr_segments at)
{
    return at.start >= path->t_min && at.start + (float)(at.stride * OPR_SPAN) <= path->t_max;
}

// How many of the segments it covers at all.
OPR_KERNEL int opr_count_covered(const opr_path *path, opr_segments at)
{
    const float before = opr_floor((path->t_min - at.start) / (float)at.stride);
    const float beyond = opr_floor(OPR_SPAN - (path->t_max - at.start) / (float)at.stride);
    return OPR_SPAN - (int)opr_max(before, 0) - (int)opr_max(beyond, 0);
}

// Puts a batch's samples at the middles or at the far ends of its segments. A segment that the path
// covers in part is sampled within that part, so that nothing shows from behind a wall. With
// `covered` the caller promises that there is no such segment.
OPR_KERNEL void opr_place_samples(const opr_path *path, opr_segments at, bool covered, bool at_ends,
                                  opr_batch *batch)
{
    const float inset = at_ends ? 0 : 0.5F;
    const opr_vec3 first = opr_point_at(path, at.start + inset * (float)at.stride);
    const opr_vec3 step = opr_scaled(path->step, (float)at.stride);
    OPR_EACH_SAMPLE (i) {
        const float end = opr_segment_end(path, at, i) - at.start;
        const float length = end - (opr_segment_end(path, at, i - 1) - at.start);
        const float trimmed = (end - inset * length) / (float)at.stride - inset;
        opr_set_position(batch, i,
                         opr_along(first, step, covered ? (float)(i + at_ends) : trimmed));
    }
}

#endif
