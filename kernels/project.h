// Maximum, minimum and average projection.
#ifndef OPR_KERNELS_PROJECT_H
#define OPR_KERNELS_PROJECT_H

#include "kernels/cubic.h"
#include "kernels/paint.h"
#include "kernels/span.h"

// Weighted totals of the samples so far. An extreme is one sample, of weight 1.
typedef struct opr_reduction {
    float weight, value;
    opr_rgba paint;
} opr_reduction;

// What all projections show together, premultiplied, up to each sample of a batch.
typedef struct opr_glow {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], alpha[OPR_SPAN];
} opr_glow;

// The totals after each sample of a batch.
typedef struct opr_totals {
    float weight[OPR_SPAN], value[OPR_SPAN];
    opr_paint paint;
} opr_totals;

OPR_KERNEL void opr_note_total(const opr_reduction *so_far, int i, opr_totals *totals)
{
    totals->weight[i] = so_far->weight;
    totals->value[i] = so_far->value;
    totals->paint.r[i] = so_far->paint.r;
    totals->paint.g[i] = so_far->paint.g;
    totals->paint.b[i] = so_far->paint.b;
    totals->paint.plain[i] = so_far->paint.a;
}

OPR_KERNEL void opr_reduce(const opr_part *part, unsigned variant, const opr_path *path,
                           opr_segments at, opr_reduction *reduction, opr_totals *totals)
{
    opr_batch batch;
    opr_paint paint;
    float lengths[OPR_SPAN];
    opr_place(path, at, false, false, &batch);
    opr_sample_values(&part->medium.field, variant, &batch);
    OPR_EACH_SAMPLE (i)
        lengths[i] = opr_is_finite(batch.value[i]) ? opr_segment_length(path, at, i) : 0;
    if (variant & OPR_VARIANT_PAINTED)
        opr_find_paint(part, &batch, &paint, lengths);

    const bool averages = part->mode == OPR_MODE_AVERAGE;
    const float sign = part->mode == OPR_MODE_MINIMUM ? -part->sign : part->sign;
    opr_reduction now = *reduction;
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        if (lengths[i] > 0 &&
            (averages || now.weight == 0 || (batch.value[i] - now.value) * sign > 0)) {
            const float kept = averages ? 1.0F : 0.0F, added = averages ? lengths[i] : 1;
            now.weight = now.weight * kept + added;
            now.value = now.value * kept + batch.value[i] * added;
            if (variant & OPR_VARIANT_PAINTED)
                now.paint = opr_color(now.paint.r * kept + paint.r[i] * added,
                                      now.paint.g * kept + paint.g[i] * added,
                                      now.paint.b * kept + paint.b[i] * added,
                                      now.paint.a * kept + paint.plain[i] * added);
        }
        opr_note_total(&now, i, totals);
    }
    *reduction = now;
}

OPR_KERNEL void opr_clear_glow(opr_glow *glow)
{
    OPR_EACH_SAMPLE (i)
        glow->r[i] = glow->g[i] = glow->b[i] = glow->alpha[i] = 0;
}

// Projections combine like lamps on one screen: in any order, and never beyond white.
OPR_KERNEL void opr_add_glow(const opr_part *part, unsigned variant, const opr_totals *totals,
                             opr_glow *glow)
{
    opr_batch batch;
    float per_weight[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        per_weight[i] = 1 / opr_max(totals->weight[i], 1e-20F);
        batch.value[i] = totals->value[i] * per_weight[i];
    }
    opr_scale_values(&part->medium.look, variant, &batch);
    opr_classify_points(&part->medium.look, variant, 1, &batch);
    if (variant & OPR_VARIANT_PAINTED)
        opr_apply_paint(&totals->paint, &batch);
    OPR_EACH_SAMPLE (i) {
        const float alpha = totals->weight[i] > 0 ? batch.alpha[i] : 0;
        const float share = variant & OPR_VARIANT_PAINTED ? alpha * per_weight[i] : alpha;
        glow->r[i] += (1 - glow->r[i]) * batch.r[i] * share;
        glow->g[i] += (1 - glow->g[i]) * batch.g[i] * share;
        glow->b[i] += (1 - glow->b[i]) * batch.b[i] * share;
        glow->alpha[i] += (1 - glow->alpha[i]) * alpha;
    }
}

#endif
