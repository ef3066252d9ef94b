// The fast integrator for several volumes, and for one that needs what single.h leaves out.
//
// All instances are sampled at the same places. Where they overlap, their optical depths add up and
// weigh their colours, as for a mixture of particles:
//
//     tau = sum of tau_n        alpha = 1 - 2^-tau        colour = sum of tau_n colour_n / tau
//
// So no instance comes before another. The result is composited as one volume's batch would be.
#ifndef OPR_KERNELS_INTEGRATOR_MULTI_H
#define OPR_KERNELS_INTEGRATOR_MULTI_H

#include "kernels/integrator/adaptive.h"
#include "kernels/integrator/batch.h"
#include "kernels/integrator/instances.h"
#include "kernels/integrator/lockstep.h"

// An instance's path, within the stretch that the ray is marching.
OPR_KERNEL opr_path opr_path_at_hand(const opr_instance_ray *own, const opr_ray_state *ray)
{
    opr_path path = own->path;
    path.t_min = opr_max(path.t_min, ray->path.t_min);
    path.t_max = opr_max(opr_min(path.t_max, ray->path.t_max), path.t_min);
    return path;
}

// False only if an instance has nothing visible in `stride` spans from `span` on.
OPR_KERNEL bool opr_may_show(const opr_medium *medium, unsigned features, const opr_path *path,
                             int span, int stride)
{
    const float start = (float)(span * OPR_SPAN), end = (float)((span + stride) * OPR_SPAN);
    if (opr_max(start, path->t_min) >= opr_min(end, path->t_max))
        return false;
    OPR_ROLLED
    for (int i = 0; i < stride; i++) {
        // A double step samples the ends of single segments, as pre-integration does.
        const unsigned sampling = stride > 1 ? features | OPR_FEATURE_PREINTEGRATED : features;
        if (!medium->skip_empty || !opr_span_is_empty(medium, sampling, path, span + i))
            return true;
    }
    return false;
}

// Adds an instance's optical depths to `sum->alpha`, and its colours weighted by them to the rest.
// Returns whether there was anything to add.
OPR_KERNEL bool opr_add_instance(const opr_illumination *light, const opr_kernel_instance *instance,
                                 unsigned features, const opr_path *path, opr_segments at,
                                 opr_batch *sum)
{
    const opr_batch_job job = {&instance->medium, instance, path, at, 1, false};
    const float start =
        features & OPR_FEATURE_PREINTEGRATED ? opr_value_at_start(&job, features) : -FLT_MAX;
    opr_batch batch;
    opr_sample_batch(&job, features, &batch);
    if (!opr_classify_batch(&job, features, start, &batch))
        return false;
    opr_shade_batch(light, &job, features, &batch);
    const float stretch = opr_stretch_along(instance, features, path->direction);
    OPR_EACH_SAMPLE (i) {
        const float tau =
            opr_optical_depth(batch.alpha[i]) * opr_segment_length(path, at, i) * stretch;
        const float weight = tau * instance->gain;
        sum->r[i] += weight * batch.r[i];
        sum->g[i] += weight * batch.g[i];
        sum->b[i] += weight * batch.b[i];
        sum->alpha[i] += tau;
    }
    return true;
}

// Leaves in `mixed` the colours and opacities of all that emits and absorbs. Returns false if there
// is nothing; the opacities are then 0.
OPR_KERNEL bool opr_mix_instances(const opr_launch_params *params, unsigned features, int span,
                                  opr_segments at, opr_ray_state *ray,
                                  const opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                  opr_batch *mixed)
{
    bool any = false;
    OPR_EACH_SAMPLE (i)
        mixed->r[i] = mixed->g[i] = mixed->b[i] = mixed->alpha[i] = 0;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_COMPOSITE) {
        const opr_kernel_instance *instance = &params->instances[n];
        const unsigned own = opr_features_of(instance, features);
        const opr_path path = opr_path_at_hand(&instance_rays[n], ray);
        if (opr_may_show(&instance->medium, own, &path, span, at.stride)) {
            any |= opr_add_instance(&params->light, instance, own, &path, at, mixed);
            ray->samples += opr_count_covered(&path, at);
        }
    }
    if (!any)
        return false;
    OPR_EACH_SAMPLE (i) {
        const float per_tau = 1 / opr_max(mixed->alpha[i], 1e-30F);
        mixed->r[i] *= per_tau;
        mixed->g[i] *= per_tau;
        mixed->b[i] *= per_tau;
        mixed->alpha[i] = 1 - opr_exp2(-fabsf(mixed->alpha[i]));
    }
    return true;
}

// Takes the projections across a batch. If anything `absorbs` there, lays them over its colours.
OPR_KERNEL void opr_project_instances(const opr_launch_params *params, unsigned features, int span,
                                      opr_segments at, bool absorbs, opr_ray_state *ray,
                                      opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                      opr_batch *mixed)
{
    opr_projected projected;
    opr_clear_projected(&projected);
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION) {
        const opr_kernel_instance *instance = &params->instances[n];
        const unsigned own = opr_features_of(instance, features);
        const opr_path path = opr_path_at_hand(&instance_rays[n], ray);
        if (!absorbs && !opr_may_show(&instance->medium, own, &path, span, at.stride))
            continue;
        opr_running_totals totals;
        opr_reduce(instance, own, &path, at, &instance_rays[n].reduction, &totals);
        ray->samples += opr_max_int(opr_count_covered(&path, at), 0);
        if (absorbs)
            opr_add_projection(instance, own, &totals, &projected);
    }
    if (!absorbs)
        return;
    OPR_EACH_SAMPLE (i) {
        mixed->r[i] = projected.r[i] + (1 - projected.alpha[i]) * mixed->r[i];
        mixed->g[i] = projected.g[i] + (1 - projected.alpha[i]) * mixed->g[i];
        mixed->b[i] = projected.b[i] + (1 - projected.alpha[i]) * mixed->b[i];
    }
}

// Takes a ray across a span, or in double steps across two.
OPR_KERNEL void opr_advance_multi(const opr_launch_params *params, unsigned features, int span,
                                  opr_ray_state *ray,
                                  opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    // Only occlusion lengthens the step here. Each instance has its own map of faint regions, and a
    // longer step would be safe only where all of them are faint.
    const opr_medium *first = &params->medium;
    const bool doubles = opr_may_double_step(first, ray, span) && opr_is_occluded(first, ray);
    const opr_segments at = opr_segments_from(span, doubles ? 2 : 1);

    opr_batch mixed;
    const bool absorbs = opr_mix_instances(params, features, span, at, ray, instance_rays, &mixed);
    if (features & OPR_FEATURE_PROJECTION)
        opr_project_instances(params, features, span, at, absorbs, ray, instance_rays, &mixed);
    ray->last_alpha = mixed.alpha[OPR_SPAN - 1];
    if (absorbs)
        opr_composite(params, features, at, &mixed, ray);
    opr_finish_spans(params, span, at.stride, ray);
}

// Adds to each ray what lies along its path.
OPR_KERNEL void opr_march_multi(const opr_launch_params *params, unsigned features,
                                const opr_beam *beam, int first_span,
                                opr_ray_state rays[OPR_OWN_RAYS],
                                opr_instance_ray instance_rays[OPR_OWN_RAYS][OPR_MAX_INSTANCES])
{
    opr_lockstep tile = {first_span, false, false};
    do {
        opr_leap(params, beam, &tile);
        OPR_EACH_RAY (i) {
            if (opr_is_due(&rays[i], &tile))
                opr_advance_multi(params, features, tile.span, &rays[i], instance_rays[i]);
            opr_report(&rays[i], &tile);
        }
    } while (opr_next_span(&tile));
}

#endif
