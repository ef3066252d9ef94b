// Maximum, minimum and average intensity projection.
//
// A projection reduces the values along a ray to one, and classifies that. Whatever absorbs light
// part of the way along ends that share of the ray, and the projection up to there lies over it. So
// the reduction is needed after each sample of a batch, and not only at the ray's end.
#ifndef OPR_KERNELS_INTEGRATOR_PROJECTION_H
#define OPR_KERNELS_INTEGRATOR_PROJECTION_H

#include "kernels/classify/table.h"
#include "kernels/integrator/saved_ray.h"
#include "kernels/volume/path.h"
#include "kernels/volume/sample.h"
#include "kernels/volume/tint.h"

// The opr_reduction after each sample of a batch.
typedef struct opr_running_totals {
    float weight[OPR_SPAN], value[OPR_SPAN];
    opr_tint tint;
} opr_running_totals;

// The premultiplied colour of all projections together, up to each sample of a batch.
typedef struct opr_projected {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], alpha[OPR_SPAN];
} opr_projected;

OPR_KERNEL void opr_note_total(const opr_reduction *so_far, int i, opr_running_totals *totals)
{
    totals->weight[i] = so_far->weight;
    totals->value[i] = so_far->value;
    totals->tint.r[i] = so_far->tint.r;
    totals->tint.g[i] = so_far->tint.g;
    totals->tint.b[i] = so_far->tint.b;
    totals->tint.untinted[i] = so_far->tint.a;
}

// Adds a batch to a reduction. An average weighs each sample by its segment's length, and an
// extreme replaces the totals. Missing and hidden samples have no length.
OPR_KERNEL void opr_reduce(const opr_kernel_instance *instance, unsigned features,
                           const opr_path *path, opr_segments at, opr_reduction *reduction,
                           opr_running_totals *totals)
{
    opr_batch batch;
    opr_tint tint;
    float lengths[OPR_SPAN];
    opr_place_samples(path, at, false, false, &batch);
    opr_sample_values(&instance->medium.field, features, &batch);
    OPR_EACH_SAMPLE (i)
        lengths[i] = opr_is_finite(batch.value[i]) ? opr_segment_length(path, at, i) : 0;
    if (features & OPR_FEATURE_TINTED)
        opr_find_tint(instance, &batch, &tint, lengths);

    const bool averages = instance->mode == OPR_MODE_AVERAGE;
    const float sign = instance->mode == OPR_MODE_MINIMUM ? -instance->sign : instance->sign;
    opr_reduction now = *reduction;
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        if (lengths[i] > 0 &&
            (averages || now.weight == 0 || (batch.value[i] - now.value) * sign > 0)) {
            const float kept = averages ? 1.0F : 0.0F, added = averages ? lengths[i] : 1;
            now.weight = now.weight * kept + added;
            now.value = now.value * kept + batch.value[i] * added;
            if (features & OPR_FEATURE_TINTED)
                now.tint = opr_color(now.tint.r * kept + tint.r[i] * added,
                                     now.tint.g * kept + tint.g[i] * added,
                                     now.tint.b * kept + tint.b[i] * added,
                                     now.tint.a * kept + tint.untinted[i] * added);
        }
        opr_note_total(&now, i, totals);
    }
    *reduction = now;
}

OPR_KERNEL void opr_clear_projected(opr_projected *projected)
{
    OPR_EACH_SAMPLE (i)
        projected->r[i] = projected->g[i] = projected->b[i] = projected->alpha[i] = 0;
}

// Classifies one instance's totals and adds them by screen blending, 1 - (1 - a)(1 - b), which does
// not depend on the order and never goes beyond white.
OPR_KERNEL void opr_add_projection(const opr_kernel_instance *instance, unsigned features,
                                   const opr_running_totals *totals, opr_projected *projected)
{
    opr_batch batch;
    float per_weight[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        per_weight[i] = 1 / opr_max(totals->weight[i], 1e-20F);
        batch.value[i] = totals->value[i] * per_weight[i];
    }
    opr_to_table_scale(&instance->medium.table, features, &batch);
    opr_classify_points(&instance->medium.table, features, 1, &batch);
    if (features & OPR_FEATURE_TINTED)
        opr_apply_tint(&totals->tint, &batch);
    OPR_EACH_SAMPLE (i) {
        const float alpha = totals->weight[i] > 0 ? batch.alpha[i] : 0;
        const float share =
            instance->gain * (features & OPR_FEATURE_TINTED ? alpha * per_weight[i] : alpha);
        projected->r[i] += (1 - projected->r[i]) * batch.r[i] * share;
        projected->g[i] += (1 - projected->g[i]) * batch.g[i] * share;
        projected->b[i] += (1 - projected->b[i]) * batch.b[i] * share;
        projected->alpha[i] += (1 - projected->alpha[i]) * alpha;
    }
}

#endif
