#include "render/outofcore/detail.h"

#include "core/levels.h"
#include "render/camera.h"
#include "render/transforms.h"

#include <math.h>

// What one instance's values or labels choose from.
typedef struct ladder {
    const opr_volume *volume; // NULL if it is always held
    double scale;             // from its own space to anchor space
    int finest;
    bool is_fixed;
    double overview_mm; // the pixels for which that will do; infinite where it never does
} ladder;

static double coarseness_of(const opr_volume *volume, int level, int stride)
{
    const double *scale = volume->levels[level].scale;
    return fmax(fmax(scale[0], scale[1]), scale[2]) * stride;
}

// Only a pyramid is paged for a preview. Any other volume would have to be read at level 0.
static ladder ladder_of(const opr_plan *plan, int need, double scale, bool is_preview)
{
    if (need < 0 || !plan->is_paged[need] ||
        (is_preview && !plan->needs.list[need].volume->summary))
        return (ladder){0};
    const opr_grid_need *own = &plan->needs.list[need];
    const opr_volume *volume = own->volume;
    const double overview_mm =
        opr_level_voxel_mm(volume, volume->summary_level) * own->key.stride * scale;
    return (ladder){volume, scale, plan->finest_level[need],
                    !is_preview && (plan->fits || opr_keeps_level(volume)),
                    is_preview ? overview_mm : INFINITY};
}

// Lowers `next_mm` to the size of pixel at which it would choose otherwise.
static int climb(const ladder *self, double pixel_mm, double *next_mm)
{
    if (!self->volume || pixel_mm >= self->overview_mm)
        return OPR_HELD;
    if (self->is_fixed)
        return self->finest;
    int level = opr_level_for_pixel(self->volume, pixel_mm / self->scale);
    level = level > self->finest ? level : self->finest;
    *next_mm = fmin(*next_mm, self->overview_mm);
    if (level + 1 < self->volume->header.level_count) {
        const double voxel_mm = opr_level_voxel_mm(self->volume, level + 1) * self->scale;
        *next_mm = fmin(*next_mm, fmax(voxel_mm, pixel_mm * 1.001));
    }
    return level;
}

opr_status opr_choose_stages(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                             bool is_preview, opr_stages *out, opr_error *err)
{
    const opr_scene_space space = opr_nominal_space(scene);
    opr_optics lens;
    OPR_TRY(opr_find_optics(scene, target, &space, &lens, err));
    const opr_pixel_footprint pixel =
        opr_pixel_footprint_of(&lens, &space, target->width, target->height);
    ladder values[OPR_MAX_INSTANCES], labels[OPR_MAX_INSTANCES];
    for (size_t i = 0; i < scene->instance_count; i++) {
        const double scale = opr_scale_of(opr_placement_of(scene, &scene->instances[i]));
        values[i] = ladder_of(plan, plan->needs.of[i][OPR_GRID_VALUES], scale, is_preview);
        labels[i] = ladder_of(plan, plan->needs.of[i][OPR_GRID_LABELS], scale, is_preview);
    }

    out->count = out->in_view = 0;
    for (double pixel_mm = pixel.at_centre + pixel.growth * pixel.nearest;;) {
        opr_stage *stage = &out->list[out->count++];
        double next_mm = INFINITY;
        *stage = (opr_stage){0};
        for (size_t i = 0; i < scene->instance_count; i++) {
            stage->values[i] = climb(&values[i], pixel_mm, &next_mm);
            stage->labels[i] = climb(&labels[i], pixel_mm, &next_mm);
        }
        const double far_mm =
            pixel.growth > 0 ? (next_mm - pixel.at_centre) / pixel.growth : INFINITY;
        const bool is_nearly_last = out->count + 1 >= OPR_MAX_STAGES;
        stage->far_mm = far_mm < pixel.farthest && !is_nearly_last ? far_mm : INFINITY;
        if (!out->in_view && isinf(stage->far_mm))
            out->in_view = out->count;
        if (out->in_view && (!is_preview || isinf(next_mm)))
            return OPR_OK;
        pixel_mm = is_nearly_last ? INFINITY : next_mm;
    }
}

bool opr_stage_is_held(const opr_stage *stage, const opr_scene *scene)
{
    bool is_held = true;
    for (size_t i = 0; i < scene->instance_count; i++)
        is_held &= stage->values[i] == OPR_HELD && stage->labels[i] == OPR_HELD;
    return is_held;
}

void opr_note_stage(const opr_stage *stage, const opr_scene *scene, const opr_plan *plan,
                    bool is_preview, opr_render_stats *stats)
{
    for (size_t i = 0; i < scene->instance_count; i++) {
        const int need = plan->needs.of[i][OPR_GRID_VALUES];
        if (!plan->is_paged[need])
            continue;
        const opr_grid_need *own = &plan->needs.list[need];
        const bool is_held = stage->values[i] == OPR_HELD;
        const int level = is_held ? own->volume->summary_level : stage->values[i];
        const double coarseness =
            round(coarseness_of(own->volume, level, is_held ? own->key.stride : 1));
        stats->finest_level = level < stats->finest_level ? level : stats->finest_level;
        stats->coarsest_level = level > stats->coarsest_level ? level : stats->coarsest_level;
        if (is_preview && coarseness > fmax(stats->coarseness, 1))
            stats->coarseness = (int)fmin(coarseness, INT32_MAX);
    }
}
