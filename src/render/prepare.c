#include "render/prepare.h"

#include "base/common.h"
#include "render/kernel_instance.h"

#include <math.h>

static unsigned features_for(const opr_kernel_instance *instances, int count,
                             const opr_target *target)
{
    unsigned features = (target->second_pixels ? OPR_FEATURE_TWO_DEPTHS : 0) |
                        (target->layers.count ? OPR_FEATURE_LAYERS : 0) |
                        (target->surface_depth ? OPR_FEATURE_SURFACE_DEPTH : 0);
    unsigned complete = OPR_FEATURE_COMPLETE, finite = OPR_FEATURE_FINITE;
    for (int i = 0; i < count; i++) {
        if (features & instances[i].medium.features & OPR_FEATURE_PROJECTION)
            features |= OPR_FEATURE_PROJECTIONS;
        // The single-volume integrator could not leave out one that is hidden.
        features |= instances[i].medium.features ? instances[i].medium.features : OPR_FEATURE_MULTI;
        complete = instances[i].medium.field.has_missing ? 0 : complete;
        finite &= instances[i].medium.features;
    }
    features &= ~(unsigned)OPR_FEATURE_FINITE | finite;
    const unsigned beyond_single = OPR_MULTI_FEATURES & ~(unsigned)OPR_FEATURE_COMPOSITE;
    return count > 1 || (features & beyond_single) ? features | OPR_FEATURE_MULTI | complete
                                                   : features & ~(unsigned)OPR_FEATURE_COMPOSITE;
}

// Doubling a long step shows, most of all where a rank begins in single steps again.
static bool may_double_step(const opr_scene *scene)
{
    const double longest_voxels = 1.5;
    return !scene->plain_steps && scene->step_voxels / scene->refinement <= longest_voxels;
}

// Fills in what the launch parameters say of all instances together.
static void take_instances(const opr_kernel_instance *instances, int count, const opr_scene *scene,
                           opr_launch_params *params)
{
    params->instances = instances;
    params->instance_count = count;
    params->first_labelling = instances[0].labelling;
    for (int i = 0; i == 0 || i < count; i++)
        params->media[i] = instances[i].medium;
    params->media[0].adaptive_step = may_double_step(scene);
    float *occluded = &params->media[0].table.occluded_transmittance;
    float *faint = &params->media[0].table.faint_opacity;
    for (const opr_kernel_instance *one = instances; one < instances + count; one++) {
        // A longer step could miss a projection's extreme, wherever that lies.
        params->media[0].adaptive_step &= !(one->medium.features & OPR_FEATURE_PROJECTION);
        *occluded = fminf(*occluded, one->medium.table.occluded_transmittance);
        *faint = fmaxf(*faint, one->medium.table.faint_opacity);
        // Under nearest sampling, jitter would only put noise on the faces of voxels.
        params->jitter |= !scene->disable_jitter && !one->medium.field.nearest;
    }
}

// Colours are gathered in units of the brightest instance's.
static float share_light_unit(opr_kernel_instance *instances, int count)
{
    float unit = count ? 0 : 1;
    for (int i = 0; i < count; i++)
        unit = fmaxf(unit, instances[i].medium.gain);
    for (int i = 0; i < count; i++)
        instances[i].medium.gain /= unit;
    return unit;
}

opr_status opr_prepare(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                       const opr_instance_voxels voxels[OPR_MAX_INSTANCES], bool finds_light,
                       opr_prepared *out, opr_error *err)
{
    if (scene->display == OPR_DISPLAY_PICTURE && !self->probe.is_on) // or colour does not matter
        self->is_linear = target->color_space == OPR_COLOR_LINEAR;
    OPR_TRY(opr_instances_update(&self->instances, self->device, scene, voxels, self->is_linear,
                                 &out->data, err));

    opr_job *job = &out->job;
    *job = (opr_job){.integrator = self->integrator};
    out->space = opr_scene_space_of(scene, out->data.step_mm);
    job->longest_ray = 2 * out->space.radius;
    OPR_TRY(opr_launch_params_set_up(scene, target, &out->space, &job->params, err));
    self->reversed_z = job->params.camera.near_depth > job->params.camera.far_depth;

    opr_kernel_instance *instances = self->kernel_instances;
    const int count = scene->display == OPR_DISPLAY_DEPTH ? 0 : (int)scene->instance_count;
    memset(instances, 0, sizeof *instances); // even a march without any reads the first
    const bool transmits = scene->display == OPR_DISPLAY_TRANSMITTANCE;
    for (int i = 0; i < count; i++) {
        opr_kernel_instance_set_up(self->device, scene, &scene->instances[i], &voxels[i],
                                   out->data.instances[i], &out->space,
                                   transmits || self->probe.is_on, &instances[i]);
        // With no features an instance is hidden, but all that is cached for it stays.
        if (self->probe.hidden >> i & 1 ||
            (transmits && (instances[i].medium.features & OPR_FEATURE_PROJECTION)))
            instances[i].medium.features = 0;
        opr_grid_data_range(&voxels[i].values->measured, &self->ranges[i][0], &self->ranges[i][1]);
    }
    job->params.light_unit = share_light_unit(instances, count);
    take_instances(instances, count, scene, &job->params);
    job->features = features_for(instances, count, target);
    if (!(job->features & (OPR_FEATURE_SHADOWED | OPR_FEATURE_LAMPS)))
        return OPR_OK;
    return opr_light_cache_update(&self->light, self->device, scene, target, &out->data, instances,
                                  finds_light, job, err);
}
