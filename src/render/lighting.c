#include "render/lighting.h"

#include "base/common.h"
#include "base/matrix.h"
#include "render/parts.h"
#include "render/transforms.h"

#include <math.h>

enum {
    MOST_TEXELS = 128, // along the longest side
    MARGIN_TEXELS = 2, // so that a volume's faces can be lit from outside
};

typedef struct layout {
    opr_matrix to_world;
    double texel_mm;
    int size[3]; // without the border
} layout;

// Texels are no finer than the finest voxels.
static layout lay_out(const opr_scene *scene, const opr_part *parts)
{
    bounds box = empty_bounds;
    layout plan = {.texel_mm = INFINITY};
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!(parts[i].variant & OPR_VARIANT_PROJECTED)) {
            opr_add_volume_to_bounds(scene->instances[i].volume, &box);
            plan.texel_mm = fmin(plan.texel_mm, opr_mean_spacing(scene->instances[i].volume));
        }
    for (int axis = 0; axis < 3; axis++)
        plan.texel_mm = fmax(plan.texel_mm, (box.high[axis] - box.low[axis]) / MOST_TEXELS);
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        const double texels = (box.high[axis] - box.low[axis]) / plan.texel_mm;
        plan.size[axis] = (int)ceil(texels - 1e-3) + 2 * MARGIN_TEXELS;
        origin[axis] = box.low[axis] - MARGIN_TEXELS * plan.texel_mm;
    }
    plan.to_world = opr_aligned_space(origin, plan.texel_mm);
    return plan;
}

static opr_status allocate(opr_lighting_state *self, opr_device *device, const int size[3],
                           opr_error *err)
{
    if (memcmp(self->allocated, size, sizeof self->allocated) == 0)
        return OPR_OK;
    memset(self, 0, sizeof *self);
    for (int i = 0; i < OPR_CLOUDS; i++) {
        const int level = i < OPR_LAMP_LEVELS ? i : 0;
        for (int axis = 0; axis < 3; axis++)
            opr_cloud_at(&self->lamp, i)->size[axis] = ((size[axis] - 1) >> level) + 3;
    }
    OPR_TRY(device->ops->set_lamp(device, &self->lamp, err));
    memcpy(self->allocated, size, sizeof self->allocated);
    return OPR_OK;
}

// Returns the fingerprint, with what this part's density depends on.
static uint64_t place_part(const layout *plan, const opr_instance *instance,
                           const opr_holding *values, opr_part *part, uint64_t print)
{
    const opr_matrix grid = opr_grid_space(instance->volume);
    part->to_lamp = opr_affine_between(grid, plan->to_world);
    part->from_lamp = opr_affine_between(plan->to_world, grid);
    part->texels_per_spacing = (float)(opr_mean_spacing(instance->volume) / plan->texel_mm);
    part->units_per_texel = (float)fmin(
        plan->texel_mm / opr_transfer_describe(instance->transfer)->opacity_unit_mm, 1e20);
    print = OPR_FINGERPRINT(OPR_FINGERPRINT(print, values->volume_serial), values->transfer_serial);
    print = OPR_FINGERPRINT(OPR_FINGERPRINT(print, values->channel), values->frame);
    print = OPR_FINGERPRINT(print, values->styles_fingerprint);
    return opr_fingerprint(print, part->planes, (size_t)part->plane_count * sizeof *part->planes);
}

static void take_shadow_map(const layout *plan, const opr_shadow_map *map, opr_lamp *lamp)
{
    lamp->shadows = map->layers.count ? map->layers : (opr_layers){0};
    if (!map->layers.count)
        return;
    const opr_matrix to_map =
        opr_matrix_multiply(opr_matrix_of_floats(map->matrix), plan->to_world);
    const double *m = to_map.m;
    lamp->to_shadows = opr_affine_of(to_map);
    lamp->shadow_w = (opr_vec3){(float)m[3], (float)m[7], (float)m[11]};
    lamp->shadow_w_shift = (float)m[15];
    lamp->shadow_width = map->width;
    lamp->shadow_height = map->height;
}

opr_status opr_lighting_update(opr_lighting_state *self, opr_device *device, const opr_scene *scene,
                               const opr_target *target, const opr_held *held, opr_part *parts,
                               opr_job *job, opr_error *err)
{
    const layout plan = lay_out(scene, parts);
    OPR_TRY(allocate(self, device, plan.size, err));
    uint64_t print = 1;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!(parts[i].variant & OPR_VARIANT_PROJECTED))
            print = place_part(&plan, &scene->instances[i], held->instances[i].values, &parts[i],
                               print);

    opr_lamp *lamp = job->lamp = &self->lamp;
    lamp->is_stale |= print != self->fingerprint;
    self->fingerprint = print;
    lamp->parts = parts;
    lamp->part_count = job->frame.part_count;
    lamp->light.direction = job->frame.light.direction;
    lamp->light.texels_per_step = (float)(held->step_mm / plan.texel_mm);
    job->frame.light = lamp->light;
    take_shadow_map(&plan, &target->shadow, lamp);
    return OPR_OK;
}
