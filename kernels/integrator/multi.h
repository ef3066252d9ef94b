// The fast integrator for several volumes, and for one that needs what single.h leaves out.
//
// All instances are sampled at the same places and mixed (classify/mixture.h). The result is
// composited as one volume's batch would be.
#ifndef OPR_KERNELS_INTEGRATOR_MULTI_H
#define OPR_KERNELS_INTEGRATOR_MULTI_H

#include "kernels/classify/mixture.h"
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

// False only if an instance has nothing visible in a batch. Inside a medium that is hardly ever so,
// and the lookup is saved.
OPR_KERNEL bool opr_may_show(const opr_medium *medium, unsigned features, const opr_path *path,
                             opr_segments at, bool is_in_medium)
{
    const float end = at.start + (float)(at.stride * OPR_SPAN);
    if (opr_max(at.start, path->t_min) >= opr_min(end, path->t_max))
        return false;
    return is_in_medium || !medium->skip_empty || !opr_batch_is_empty(medium, features, path, at);
}

OPR_KERNEL opr_batch_job opr_job_of(const opr_launch_params *params, int n, const opr_path *path,
                                    opr_segments at, bool is_regular)
{
    const opr_kernel_instance *instance = &params->instances[n];
    const opr_batch_job job = {&params->media[n], instance, &instance->labelling, path, at, 1,
                               is_regular};
    return job;
}

// Where the paths of a batch's code meet, all of the batch has to be in registers at once. So a GPU
// kernel for common scenes has a copy of that code for each case, as single.h has. The others,
// which can also draw isosurfaces or tints, are large enough without.
OPR_KERNEL bool opr_has_copies(unsigned features)
{
    return OPR_COMPILES_FEATURES && !(features & (OPR_FEATURE_ISOSURFACE | OPR_FEATURE_TINTED));
}

// Each ray decides for itself. After a vote among them, the compiler would no longer know that they
// are all at one instance, and would wrap each fetch in a loop over textures.
OPR_KERNEL bool opr_runs_regular(const opr_medium *medium, unsigned features, const opr_path *path,
                                 opr_segments at)
{
    return opr_has_copies(features) && opr_covers(path, at) && medium->table.gradient_scale == 0;
}

// Whether one instance alone emits and absorbs, so that there is nothing to mix.
OPR_KERNEL bool opr_is_unmixed(unsigned features)
{
    return (features & OPR_FEATURE_PAIR) && (features & OPR_FEATURE_PROJECTION);
}

// Returns whether there was anything to add.
OPR_KERNEL bool opr_add_instance(const opr_illumination *light, opr_batch_job job,
                                 unsigned features, bool is_unmixed, opr_instance_ray *own,
                                 opr_batch *mixture)
{
    const float start =
        features & OPR_FEATURE_PREINTEGRATED ? opr_value_at_start(&job, features) : -FLT_MAX;
    opr_batch batch;
    opr_sample_batch(&job, features, &batch);
    own->is_in_medium = false;
    if (!opr_classify_batch(&job, features, start, &batch))
        return false;
    own->is_in_medium = batch.alpha[OPR_SPAN - 1] > 0;
    opr_shade_batch(light, &job, features, &batch);
    if (is_unmixed && !job.is_regular)
        opr_trim_opacities(job.path, job.at, &batch);
    const float stretch = opr_stretch_along(job.instance, features, job.path->direction);
    OPR_EACH_SAMPLE (i) {
        if (is_unmixed)
            opr_take_unmixed(&batch, i, job.medium->gain, mixture);
        else
            opr_mix_in(&batch, i, opr_length_in_batch(&job, i) * stretch, job.medium->gain,
                       mixture);
    }
    return true;
}

OPR_KERNEL bool opr_add_either_way(const opr_launch_params *params, int n, unsigned features,
                                   bool is_unmixed, const opr_path *path, opr_segments at,
                                   opr_instance_ray *own, opr_batch *mixture)
{
    if (opr_runs_regular(&params->media[n], features, path, at))
        return opr_add_instance(&params->light, opr_job_of(params, n, path, at, true), features,
                                is_unmixed, own, mixture);
    return opr_add_instance(&params->light, opr_job_of(params, n, path, at, false), features,
                            is_unmixed, own, mixture);
}

// Leaves in `mixed` the colours and opacities of all that emits and absorbs. Returns false if there
// is nothing; the opacities are then 0.
OPR_KERNEL bool opr_mix_instances(const opr_launch_params *params, unsigned features,
                                  opr_segments at, opr_ray_state *ray,
                                  opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                  opr_batch *mixed)
{
    const bool is_unmixed = opr_is_unmixed(features);
    bool any = false;
    opr_clear_mixture(mixed);
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_COMPOSITE) {
        opr_instance_ray *one = &instance_rays[n];
        const unsigned own = opr_features_of(params, n, features);
        const opr_path path = opr_path_at_hand(one, ray);
        if (!opr_may_show(&params->media[n], own, &path, at, one->is_in_medium))
            continue;
        ray->samples += opr_runs_regular(&params->media[n], features, &path, at)
                            ? OPR_SPAN
                            : opr_count_covered(&path, at);
        const unsigned phong = OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR;
        if (!opr_has_copies(features))
            any |= opr_add_instance(&params->light, opr_job_of(params, n, &path, at, false), own,
                                    false, one, mixed);
        else if (own & OPR_FEATURE_SHADED)
            any |= opr_add_either_way(params, n, own | (features & phong), is_unmixed, &path, at,
                                      one, mixed);
        else
            any |= opr_add_either_way(params, n, own & ~phong, false, &path, at, one, mixed);
    }
    if (any && !is_unmixed)
        opr_finish_mixture(mixed, 1);
    return any;
}

// Takes the projections across a batch. If anything `absorbs` there, lays them over its colours.
OPR_KERNEL void opr_project_instances(const opr_launch_params *params, unsigned features,
                                      opr_segments at, bool absorbs, opr_ray_state *ray,
                                      opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                      opr_batch *mixed)
{
    opr_projected all;
    opr_clear_projected(&all);
    bool changes = false;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION) {
        const opr_medium *medium = &params->media[n];
        const unsigned own = opr_features_of(params, n, features);
        const opr_path path = opr_path_at_hand(&instance_rays[n], ray);
        opr_reduction *reduction = &instance_rays[n].reduction;
        opr_running_totals totals;
        if (opr_may_show(medium, own, &path, at, false)) {
            if (opr_runs_regular(medium, features, &path, at)) {
                ray->samples += OPR_SPAN;
                changes =
                    opr_reduce(opr_job_of(params, n, &path, at, true), own, reduction, &totals);
            } else {
                ray->samples += opr_count_covered(&path, at);
                changes =
                    opr_reduce(opr_job_of(params, n, &path, at, false), own, reduction, &totals);
            }
        } else {
            opr_hold_total(reduction, &totals);
        }
        if (absorbs && (features & OPR_FEATURE_PROJECTIONS)) {
            opr_add_projection(medium, own, &totals, &all);
        } else if (absorbs && changes) { // which needs no registers for a sum
            opr_projected only;
            opr_clear_projected(&only);
            if (opr_add_projection(medium, own, &totals, &only))
                opr_lay_over(&only, mixed);
        }
    }
    if (absorbs && (features & OPR_FEATURE_PROJECTIONS)) {
        opr_lay_over(&all, mixed);
    } else if (absorbs && !changes) { // as is usual for an extreme: one lookup serves the batch
        const opr_rgba over = opr_projected_so_far(params, features, instance_rays);
        OPR_EACH_SAMPLE (i)
            opr_lay_over_sample(over, mixed, i);
    }
}

OPR_KERNEL bool opr_all_faint_ahead(const opr_launch_params *params, unsigned features, int span,
                                    const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_COMPOSITE)
        if (!opr_is_faint_ahead(&params->media[n], features, &instance_rays[n].path, span))
            return false;
    return true;
}

// Takes a ray across a span, or in double steps across two.
OPR_KERNEL void opr_advance_multi(const opr_launch_params *params, unsigned features, int span,
                                  opr_ray_state *ray,
                                  opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    // The host never lets steps double beside a projection. Saying so here saves the code.
    const opr_medium *first = &params->media[0];
    const bool doubles = !opr_is_unmixed(features) && opr_may_double_step(first, ray, span) &&
                         (opr_is_occluded(first, ray) ||
                          (opr_is_faint_here(first, ray) &&
                           opr_all_faint_ahead(params, features, span, instance_rays)));
    const opr_segments at = opr_segments_from(span, doubles ? 2 : 1);

    opr_batch mixed;
    const bool absorbs = opr_mix_instances(params, features, at, ray, instance_rays, &mixed);
    if (features & OPR_FEATURE_PROJECTION)
        opr_project_instances(params, features, at, absorbs, ray, instance_rays, &mixed);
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
