// Maximum, minimum and average intensity projection.
//
// A projection reduces the values along a ray to one, and classifies that. Whatever absorbs light
// part of the way along ends that share of the ray, and the projection up to there lies over it. So
// the reduction is needed after each sample of a batch, and not only at the ray's end.
#ifndef OPR_KERNELS_INTEGRATOR_PROJECTION_H
#define OPR_KERNELS_INTEGRATOR_PROJECTION_H

#include "kernels/integrator/batch.h"
#include "kernels/paging/saved_ray.h"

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

// For a batch that adds nothing.
OPR_KERNEL void opr_hold_total(const opr_reduction *so_far, opr_running_totals *totals)
{
    OPR_EACH_SAMPLE (i)
        opr_note_total(so_far, i, totals);
}

// Each sample counts by its length.
OPR_KERNEL void opr_add_to_average(unsigned features, const float values[OPR_SPAN],
                                   const float lengths[OPR_SPAN], const opr_tint *tint,
                                   opr_reduction *now, opr_running_totals *totals)
{
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        now->weight += lengths[i];
        now->value += (lengths[i] > 0 ? values[i] : 0) * lengths[i];
        if (features & OPR_FEATURE_TINTED)
            now->tint = opr_color(now->tint.r + tint->r[i] * lengths[i],
                                  now->tint.g + tint->g[i] * lengths[i],
                                  now->tint.b + tint->b[i] * lengths[i],
                                  now->tint.a + tint->untinted[i] * lengths[i]);
        opr_note_total(now, i, totals);
    }
}

// The greatest of `sign` x value replaces the totals, with a weight of 1.
OPR_KERNEL void opr_add_to_extreme(unsigned features, float sign, const float values[OPR_SPAN],
                                   const float lengths[OPR_SPAN], const opr_tint *tint,
                                   opr_reduction *now, opr_running_totals *totals)
{
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        const bool wins =
            (lengths[i] > 0) & ((now->weight == 0) | ((values[i] - now->value) * sign > 0));
        now->weight = lengths[i] > 0 ? 1 : now->weight;
        now->value = wins ? values[i] : now->value;
        if ((features & OPR_FEATURE_TINTED) && wins)
            now->tint = opr_tint_of(tint, i);
        opr_note_total(now, i, totals);
    }
}

// Adds a batch to a reduction, and returns whether that changed it. Missing and hidden samples have
// no length.
OPR_KERNEL bool opr_reduce(opr_batch_job job, unsigned features, opr_reduction *reduction,
                           opr_running_totals *totals)
{
    const opr_kernel_instance *instance = job.instance;
    opr_batch batch;
    opr_tint tint;
    float lengths[OPR_SPAN];
    opr_place_samples(job.path, job.at, job.is_regular, false, &batch);
    opr_sample_values(&job.medium->field, features & ~(unsigned)OPR_FEATURE_FUSED, &batch);
    OPR_EACH_SAMPLE (i) {
        const bool finite = ((features & OPR_FEATURE_FINITE) != 0) | opr_is_finite(batch.value[i]);
        lengths[i] = finite ? opr_length_in_batch(&job, i) : 0;
    }
    if (features & OPR_FEATURE_TINTED)
        opr_find_tint(instance, features, &batch, &tint, lengths);

    const float sign = instance->mode == OPR_MODE_MINIMUM ? -instance->sign : instance->sign;
    opr_reduction now = *reduction;
    if (instance->mode == OPR_MODE_AVERAGE)
        opr_add_to_average(features, batch.value, lengths, &tint, &now, totals);
    else
        opr_add_to_extreme(features, sign, batch.value, lengths, &tint, &now, totals);
    const bool changes = (now.value != reduction->value) | (now.weight != reduction->weight);
    *reduction = now;
    return changes;
}

OPR_KERNEL void opr_clear_projected(opr_projected *projected)
{
    OPR_EACH_SAMPLE (i)
        projected->r[i] = projected->g[i] = projected->b[i] = projected->alpha[i] = 0;
}

// Classifies one instance's totals and adds them by screen blending, 1 - (1 - a)(1 - b), which does
// not depend on the order and never goes beyond white. Returns false if nothing shows.
OPR_KERNEL bool opr_add_projection(const opr_medium *medium, unsigned features,
                                   const opr_running_totals *totals, opr_projected *projected)
{
    opr_batch batch;
    float per_weight[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        per_weight[i] = 1 / opr_max(totals->weight[i], 1e-20F);
        batch.value[i] = totals->value[i] * per_weight[i];
    }
    opr_to_table_scale(&medium->table, features, &batch);
    if (opr_all_below_visible(&medium->table, &batch, -FLT_MAX))
        return false;
    opr_classify_points(&medium->table, features, 1, &batch);
    if (features & OPR_FEATURE_TINTED)
        opr_apply_tint(&totals->tint, &batch);
    OPR_EACH_SAMPLE (i) {
        const float alpha = totals->weight[i] > 0 ? batch.alpha[i] : 0;
        const float share =
            medium->gain * (features & OPR_FEATURE_TINTED ? alpha * per_weight[i] : alpha);
        projected->r[i] += (1 - projected->r[i]) * batch.r[i] * share;
        projected->g[i] += (1 - projected->g[i]) * batch.g[i] * share;
        projected->b[i] += (1 - projected->b[i]) * batch.b[i] * share;
        projected->alpha[i] += (1 - projected->alpha[i]) * alpha;
    }
    return true;
}

OPR_KERNEL void opr_lay_over_sample(opr_rgba over, opr_batch *batch, int i)
{
    batch->r[i] = over.r + (1 - over.a) * batch->r[i];
    batch->g[i] = over.g + (1 - over.a) * batch->g[i];
    batch->b[i] = over.b + (1 - over.a) * batch->b[i];
}

OPR_KERNEL opr_rgba opr_projected_at(const opr_projected *projected, int i)
{
    return opr_color(projected->r[i], projected->g[i], projected->b[i], projected->alpha[i]);
}

OPR_KERNEL void opr_lay_over(const opr_projected *projected, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i)
        opr_lay_over_sample(opr_projected_at(projected, i), batch, i);
}

#endif
