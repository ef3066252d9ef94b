// What a ray keeps for each instance in the multi-volume integrator, and how to visit them.
#ifndef OPR_KERNELS_INTEGRATOR_INSTANCES_H
#define OPR_KERNELS_INTEGRATOR_INSTANCES_H

#include "kernels/accel/beam.h"
#include "kernels/integrator/isosurface.h"
#include "kernels/integrator/projection.h"

typedef struct opr_instance_ray {
    opr_path path;           // all of the ray's way through this instance
    opr_reduction reduction; // if it is a projection
    opr_hit hit;             // if it has isosurfaces
    bool is_in_medium;       // its latest sample had some opacity
} opr_instance_ray;

OPR_KERNEL int opr_instance_count(const opr_launch_params *params, unsigned features)
{
    return features & OPR_FEATURE_PAIR ? 2 : params->instance_count;
}

// The features of instance `n`, of those that the kernel was compiled with. The caps of isosurfaces
// are lit as clipped faces are, so CLIPPED does not depend on the instance.
OPR_KERNEL unsigned opr_features_of(const opr_launch_params *params, int n, unsigned features)
{
    const unsigned projection = OPR_FEATURE_PROJECTION;
    const unsigned lit = OPR_FEATURE_COMPOSITE | OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR;
    if (features & OPR_FEATURE_PAIR)
        return features & ~(n == 1 && (features & projection) ? lit : projection);
    return ((params->media[n].features | OPR_PROMISES | OPR_FEATURE_PAGED) & features) |
           OPR_FEATURE_MULTI | OPR_FEATURE_CLIPPED;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
// Visits the instances that have one of the features in `kind`. It compiles to nothing if the
// kernel has none of those.
#define OPR_EACH_INSTANCE(n, params, features, kind)                                               \
    OPR_UNROLL_IF_COUNTED                                                                          \
    for (int n = 0; n < ((features) & (kind) ? opr_instance_count(params, features) : 0); n++)     \
        if (opr_features_of(params, n, features) & (kind))
// NOLINTEND(bugprone-macro-parentheses)

// Finds a ray's jittered path through each instance. Unless `is_wanted`, they are all empty.
// Returns a path of which only the ends count: between them lies all that has to be marched.
OPR_KERNEL opr_path opr_start_instance_rays(const opr_launch_params *params, unsigned features,
                                            const opr_ray *ray, float t_stop, float jitter,
                                            bool is_wanted,
                                            opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_path all = {ray->origin, ray->direction, ray->direction, OPR_MAX_STEPS, -OPR_MAX_STEPS, 0};
    OPR_UNROLL_IF_COUNTED
    for (int n = 0; n < opr_instance_count(params, features); n++) {
        const opr_kernel_instance *instance = &params->instances[n];
        opr_path path = opr_path_through(&params->media[n], ray, t_stop);
        if (features & OPR_FEATURE_CLIPPED)
            opr_clip_to_planes(instance, &path);
        opr_jitter_path(&path, jitter);
        path.t_max = is_wanted ? path.t_max : path.t_min;

        const opr_reduction nothing = {0, 0, {0, 0, 0, 0}};
        const opr_hit unknown = {-FLT_MAX, path.t_min,
                                 0,        instance->empty_band,
                                 false,    path.t_min <= ray->t_near - jitter};
        const opr_instance_ray started = {path, nothing, unknown, false};
        instance_rays[n] = started;
        if (!opr_path_is_empty(&path) && !(params->media[n].features & OPR_FEATURE_ISOSURFACE)) {
            all.t_min = opr_min(all.t_min, path.t_min);
            all.t_max = opr_max(all.t_max, path.t_max);
        }
    }
    return all;
}

// A beam around `paths` in which a span is marked if any instance may show in it. Isosurfaces are
// not marched, and skip by themselves.
OPR_KERNEL opr_beam opr_beam_through_instances(
    const opr_launch_params *params, unsigned features, const opr_path paths[OPR_OWN_RAYS],
    opr_instance_ray instance_rays[OPR_OWN_RAYS][OPR_MAX_INSTANCES])
{
    opr_beam beam = opr_beam_around(paths);
    if (beam.first > beam.last || !params->media[0].skip_empty)
        return beam;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_COMPOSITE | OPR_FEATURE_PROJECTION) {
        opr_path own[OPR_OWN_RAYS];
        bool meets = false;
        OPR_EACH_RAY (i) {
            own[i] = instance_rays[i][n].path;
            meets |= !opr_path_is_empty(&own[i]);
        }
        if (opr_tile_any(meets))
            opr_mark_beam(&params->media[n], features, own, &beam);
    }
    return beam;
}

// What the projections show of the ray so far, premultiplied.
OPR_KERNEL opr_rgba opr_projected_so_far(const opr_launch_params *params, unsigned features,
                                         const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_projected projected;
    opr_clear_projected(&projected);
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION) {
        opr_running_totals totals;
        opr_hold_total(&instance_rays[n].reduction, &totals);
        opr_add_projection(&params->media[n], opr_features_of(params, n, features), &totals,
                           &projected);
    }
    return opr_projected_at(&projected, 0);
}

#endif
