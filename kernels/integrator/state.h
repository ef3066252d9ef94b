// A ray under way, and the front-to-back compositing that advances it.
#ifndef OPR_KERNELS_INTEGRATOR_STATE_H
#define OPR_KERNELS_INTEGRATOR_STATE_H

#include "kernels/classify/opacity.h"
#include "kernels/volume/path.h"

typedef struct opr_ray_state {
    opr_path path;            // the stretch that is being marched
    int next_span, last_span; // those that it has yet to cross
    int spans_reached;        // it has read nothing beyond so many; for paging
    float last_alpha;         // of its latest sample, or 0 if that was skipped
    float last_value;         // of that sample, for pre-integration

    // The light gathered so far, as partial sums: one on the GPU, and one a vector lane on the CPU.
    float r[OPR_SUMS], g[OPR_SUMS], b[OPR_SUMS];
    float transmittance;
    float t_surface; // where transmittance fell to `surface_transmittance`, or FLT_MAX
    int samples;
} opr_ray_state;

// Leaves the path to opr_set_path().
OPR_KERNEL void opr_start_ray(opr_ray_state *ray)
{
    for (int i = 0; i < OPR_SUMS; i++)
        ray->r[i] = ray->g[i] = ray->b[i] = 0;
    ray->transmittance = 1;
    ray->t_surface = FLT_MAX;
    ray->samples = 0;
    ray->spans_reached = -OPR_MAX_STEPS;
}

// Early ray termination.
OPR_KERNEL bool opr_has_ended(const opr_launch_params *params, const opr_ray_state *ray)
{
    return !(ray->transmittance > params->end_transmittance);
}

// Gives the ray its next stretch to march.
OPR_KERNEL void opr_set_path(const opr_launch_params *params, const opr_path *path,
                             opr_ray_state *ray)
{
    const bool marches = !opr_path_is_empty(path) && !opr_has_ended(params, ray);
    ray->path = *path;
    ray->next_span = marches ? opr_span_at(path->t_min) : OPR_MAX_STEPS;
    ray->last_span = marches ? opr_span_at(path->t_max) : 0;
    ray->last_alpha = ray->last_value = 0;
}

// Whether its latest sample had any opacity.
OPR_KERNEL bool opr_is_in_medium(const opr_ray_state *ray)
{
    return ray->last_alpha > 0;
}

OPR_KERNEL opr_vec3 opr_gathered_light(const opr_ray_state *ray)
{
    return opr_vec(opr_total(ray->r), opr_total(ray->g), opr_total(ray->b));
}

// Finds the t within a batch at which transmittance falls to that of a surface. `before` is the
// transmittance in front of each segment; the last one that is still above the threshold holds it.
OPR_KERNEL void opr_find_surface(const opr_launch_params *params, opr_segments at,
                                 const opr_batch *batch, const float before[OPR_SPAN],
                                 opr_ray_state *ray)
{
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        const float share = params->surface_transmittance / before[i];
        if (share < 1 && batch->alpha[i] > 0) {
            const float start = opr_segment_end(&ray->path, at, i - 1);
            const float fraction = opr_fraction_to_reach(share, batch->alpha[i]);
            ray->t_surface = start + (opr_segment_end(&ray->path, at, i) - start) * fraction;
        }
    }
}

// Composites a batch behind what the ray has gathered. A segment's weight, T x alpha, is the fall
// in transmittance across it. Transmittance is clamped at the ray's end, so the last segment counts
// only in part; otherwise the picture would have contours where rays take one sample more.
OPR_KERNEL void opr_composite(const opr_launch_params *params, unsigned features, opr_segments at,
                              const opr_batch *batch, opr_ray_state *ray)
{
    const float end = params->end_transmittance, start = ray->transmittance;
    float before[OPR_SPAN], after[OPR_SPAN];
    opr_attenuate(start, batch->alpha, before, after);
    OPR_EACH_SAMPLE (i) {
        const float weight = opr_max(before[i], end) - opr_max(after[i], end);
        const int sum = OPR_SUMS > 1 ? i : 0;
        ray->r[sum] += weight * batch->r[i];
        ray->g[sum] += weight * batch->g[i];
        ray->b[sum] += weight * batch->b[i];
    }
    ray->transmittance = opr_max(after[OPR_SPAN - 1], end);
    if ((features & OPR_FEATURE_SURFACE_DEPTH) && start > params->surface_transmittance &&
        ray->transmittance <= params->surface_transmittance)
        opr_find_surface(params, at, batch, before, ray);
}

#endif
