#include "render/light_volume.h"

#include "base/common.h"
#include "base/matrix.h"
#include "render/fingerprint.h"
#include "render/lamps.h"
#include "render/transforms.h"

#include <math.h>

enum {
    MOST_TEXELS = 128, // along the longest side
    MARGIN_TEXELS = 2, // so that a volume's faces can be lit from outside
};

typedef struct layout {
    opr_matrix to_anchor;
    double texel_mm;
    int size[3]; // without the border
} layout;

// Texels are no finer than the finest voxels.
static layout lay_out(const opr_scene *scene, const opr_scene_data *data,
                      const opr_kernel_instance *instances)
{
    bounds box = empty_bounds;
    layout plan = {.texel_mm = INFINITY};
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!(instances[i].medium.features & OPR_FEATURE_PROJECTION)) {
            opr_add_instance_to_bounds(scene, &scene->instances[i], &box);
            plan.texel_mm = fmin(plan.texel_mm, opr_mean_spacing(scene->instances[i].volume) *
                                                    opr_scale_of(data->instances[i]->placement));
        }
    for (int axis = 0; axis < 3; axis++)
        plan.texel_mm = fmax(plan.texel_mm, (box.high[axis] - box.low[axis]) / MOST_TEXELS);
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        const double texels = (box.high[axis] - box.low[axis]) / plan.texel_mm;
        plan.size[axis] = (int)ceil(texels - 1e-3) + 2 * MARGIN_TEXELS;
        origin[axis] = box.low[axis] - MARGIN_TEXELS * plan.texel_mm;
    }
    plan.to_anchor = opr_aligned_space(origin, plan.texel_mm);
    return plan;
}

static opr_status allocate(opr_light_cache *self, opr_device *device, const int size[3],
                           int lamp_count, opr_error *err)
{
    const int wanted[4] = {size[0], size[1], size[2], OPR_DENSITY_LEVELS + lamp_count / 2 + 1};
    if (memcmp(self->allocated, wanted, sizeof wanted) == 0)
        return OPR_OK;
    memset(self, 0, sizeof *self);
    for (int i = 0; i < OPR_LIGHT_TEXTURES; i++) {
        const int level = i < OPR_DENSITY_LEVELS ? i : 0;
        for (int axis = 0; axis < 3; axis++)
            opr_light_texture_at(&self->light_volume, i)->size[axis] =
                i < wanted[3] ? ((size[axis] - 1) >> level) + 3 : 1;
    }
    OPR_TRY(device->ops->set_light_volume(device, &self->light_volume, err));
    memcpy(self->allocated, wanted, sizeof wanted);
    return OPR_OK;
}

// Returns the fingerprint, with what this instance's density depends on.
static uint64_t place_instance(const layout *plan, const opr_instance *instance,
                               const opr_instance_data *data, opr_kernel_instance *out,
                               uint64_t print)
{
    const opr_matrix grid = opr_matrix_multiply(data->placement, data->values->to_volume);
    const double texel_mm = plan->texel_mm / opr_scale_of(data->placement); // in its own space
    out->to_light = opr_affine_between(grid, plan->to_anchor);
    out->from_light = opr_affine_between(plan->to_anchor, grid);
    out->texels_per_spacing = (float)(opr_mean_spacing(instance->volume) / texel_mm);
    out->units_per_texel =
        (float)fmin(texel_mm / opr_transfer_describe(instance->transfer)->opacity_unit_mm, 1e20);
    print = OPR_FINGERPRINT(print, out->to_light);
    print = OPR_FINGERPRINT(OPR_FINGERPRINT(print, data->load_serial), data->transfer_serial);
    print = OPR_FINGERPRINT(print, data->styles_fingerprint);
    return opr_fingerprint(print, out->planes, (size_t)out->plane_count * sizeof *out->planes);
}

static void take_shadow_map(opr_matrix to_world, const opr_shadow_map *map,
                            opr_light_volume *light_volume)
{
    light_volume->shadows = map->layers.count ? map->layers : (opr_layers){0};
    if (!map->layers.count)
        return;
    const opr_matrix to_map = opr_matrix_multiply(opr_matrix_of_floats(map->matrix), to_world);
    const double *m = to_map.m;
    light_volume->to_shadows = opr_affine_of(to_map);
    light_volume->shadow_w = (opr_vec3){(float)m[3], (float)m[7], (float)m[11]};
    light_volume->shadow_w_shift = (float)m[15];
    light_volume->shadow_width = map->width;
    light_volume->shadow_height = map->height;
}

opr_status opr_light_cache_update(opr_light_cache *self, opr_device *device, const opr_scene *scene,
                                  const opr_target *target, const opr_scene_data *data,
                                  opr_kernel_instance *instances, bool finds_light, opr_job *job,
                                  opr_error *err)
{
    const layout plan = lay_out(scene, data, instances);
    uint64_t print = 1;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!(instances[i].medium.features & OPR_FEATURE_PROJECTION))
            print = place_instance(&plan, &scene->instances[i], data->instances[i], &instances[i],
                                   print);

    opr_illumination *light = &job->params.light;
    light->texels_per_step = (float)(data->step_mm / plan.texel_mm);
    if (opr_has_lamps(scene))
        opr_take_lamps(scene, plan.to_anchor, light);
    if (!(job->features & OPR_FEATURE_SHADOWED))
        return OPR_OK;

    if (!finds_light) {
        memcpy(light->visibility, self->light_volume.light.visibility, sizeof light->visibility);
        return OPR_OK;
    }

    OPR_TRY(allocate(self, device, plan.size, light->lamp_count, err));
    opr_light_volume *light_volume = job->light_volume = &self->light_volume;
    light_volume->is_stale |= print != self->fingerprint;
    self->fingerprint = print;
    light_volume->instances = instances;
    light_volume->instance_count = job->params.instance_count;
    memcpy(light->visibility, light_volume->light.visibility, sizeof light->visibility);
    light_volume->light = *light;
    take_shadow_map(opr_matrix_multiply(opr_anchor_of(scene), plan.to_anchor), &target->shadow,
                    light_volume);
    return OPR_OK;
}
