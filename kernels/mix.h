// One ray through one span of a mixture. All parts are sampled at the same places, and their
// extinctions add up, so none comes before another.
//
// Whatever absorbs light ends that share of the ray. The projections up to there lie over it.
#ifndef OPR_KERNELS_MIX_H
#define OPR_KERNELS_MIX_H

#include "kernels/iso.h"
#include "kernels/project.h"

// One part's share of a ray.
typedef struct opr_strand {
    opr_path path;
    opr_reduction reduction;
    opr_hit hit;
} opr_strand;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
// Visits the parts of one kind, if the variant has that kind at all.
#define OPR_EACH_PART(p, frame, variant, kind)                                                     \
    OPR_ROLLED                                                                                     \
    for (int p = 0; p < ((variant) & (kind) ? (frame)->part_count : 0); p++)                       \
        if (opr_variant_of(&(frame)->parts[p], variant) & (kind))
// NOLINTEND(bugprone-macro-parentheses)

OPR_KERNEL unsigned opr_variant_of(const opr_part *part, unsigned variant)
{
    return (part->variant & variant) | OPR_VARIANT_MIXTURE | OPR_VARIANT_EXTRAS;
}

// The strand's path, between the stops at hand.
OPR_KERNEL opr_path opr_path_of(const opr_strand *strand, const opr_trace *trace)
{
    opr_path path = strand->path;
    path.enter = opr_max(path.enter, trace->path.enter);
    path.leave = opr_max(opr_min(path.leave, trace->path.leave), path.enter);
    return path;
}

OPR_KERNEL bool opr_may_show(const opr_part *part, unsigned variant, const opr_path *path, int span,
                             int stride)
{
    const float start = (float)(span * OPR_SPAN), end = (float)((span + stride) * OPR_SPAN);
    if (opr_max(start, path->enter) >= opr_min(end, path->leave))
        return false;
    OPR_ROLLED
    for (int i = 0; i < stride; i++) {
        // Doubled samples lie between the middles, as pre-integrated ones do.
        const unsigned reach = stride > 1 ? variant | OPR_VARIANT_PREINTEGRATED : variant;
        if (!part->medium.skips || !opr_span_is_empty(&part->medium, reach, path, span + i))
            return true;
    }
    return false;
}

OPR_KERNEL float opr_sample_start(const opr_part *part, unsigned variant, const opr_path *path,
                                  opr_segments at)
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_point_at(path, opr_segment_end(path, at, -1)));
    opr_sample_values(&part->medium.field, variant, &batch);
    opr_scale_values(&part->medium.look, variant, &batch);
    return batch.value[0];
}

// Adds a part's halvings of the light to `sum->alpha`, and its colours weighted by them.
// Returns whether there was anything to add.
OPR_KERNEL bool opr_add_matter(const opr_frame *frame, const opr_part *part, unsigned variant,
                               const opr_path *path, opr_segments at, opr_batch *sum)
{
    const opr_medium *medium = &part->medium;
    const opr_look *look = &medium->look;
    const bool preintegrated = variant & OPR_VARIANT_PREINTEGRATED;
    const float start = preintegrated ? opr_sample_start(part, variant, path, at) : -FLT_MAX;
    opr_batch batch;
    opr_place(path, at, false, preintegrated, &batch);
    opr_sample_values(&medium->field, variant, &batch);
    opr_scale_values(look, variant, &batch);
    if (opr_all_below(look, &batch, start))
        return false;
    if (preintegrated) {
        opr_classify_segments(look, variant, 1, start, &batch);
        opr_place(path, at, false, false, &batch);
    } else {
        opr_classify_points(look, variant, 1, &batch);
    }
    opr_paint_batch(part, variant, &batch);
    if (variant & OPR_VARIANT_SHADED) {
        opr_sample_gradients(&medium->field, variant, &batch);
        opr_shade(frame, look, variant, opr_setting_of(frame, part, variant, path, at), &batch);
        if (look->gradient_scale > 0)
            opr_weigh_by_gradient(look, 1, &batch);
    }
    OPR_EACH_SAMPLE (i) {
        const float halvings = opr_halvings(batch.alpha[i]) * opr_segment_length(path, at, i);
        sum->r[i] += halvings * batch.r[i];
        sum->g[i] += halvings * batch.g[i];
        sum->b[i] += halvings * batch.b[i];
        sum->alpha[i] += halvings;
    }
    return true;
}

// Leaves colours and opacities in `mixed`, unless it returns false.
OPR_KERNEL bool opr_mix_matter(const opr_frame *frame, unsigned variant, int span, opr_segments at,
                               opr_trace *trace, const opr_strand strands[OPR_MAX_INSTANCES],
                               opr_batch *mixed)
{
    bool any = false;
    OPR_EACH_SAMPLE (i)
        mixed->r[i] = mixed->g[i] = mixed->b[i] = mixed->alpha[i] = 0;
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_MATTER) {
        const opr_part *part = &frame->parts[p];
        const unsigned own = opr_variant_of(part, variant);
        const opr_path path = opr_path_of(&strands[p], trace);
        if (opr_may_show(part, own, &path, span, at.stride)) {
            any |= opr_add_matter(frame, part, own, &path, at, mixed);
            trace->samples += opr_count_covered(&path, at);
        }
    }
    if (!any)
        return false;
    OPR_EACH_SAMPLE (i) {
        const float per_halving = 1 / opr_max(mixed->alpha[i], 1e-30F);
        mixed->r[i] *= per_halving;
        mixed->g[i] *= per_halving;
        mixed->b[i] *= per_halving;
        mixed->alpha[i] = 1 - opr_exp2(-fabsf(mixed->alpha[i]));
    }
    return true;
}

OPR_KERNEL void opr_cross_mixture(const opr_frame *frame, unsigned variant, int span, int stride,
                                  opr_trace *trace, opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_segments at = {(float)(span * OPR_SPAN), stride};
    opr_batch mixed;
    opr_glow glow;
    const bool absorbs = opr_mix_matter(frame, variant, span, at, trace, strands, &mixed);
    opr_clear_glow(&glow);
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_PROJECTED) {
        const opr_part *part = &frame->parts[p];
        const unsigned own = opr_variant_of(part, variant);
        const opr_path path = opr_path_of(&strands[p], trace);
        if (!absorbs && !opr_may_show(part, own, &path, span, stride))
            continue;
        opr_totals totals;
        opr_reduce(part, own, &path, at, &strands[p].reduction, &totals);
        trace->samples += opr_max_int(opr_count_covered(&path, at), 0);
        if (absorbs)
            opr_add_glow(part, own, &totals, &glow);
    }
    trace->alpha = mixed.alpha[OPR_SPAN - 1];
    if (!absorbs)
        return;
    if (variant & OPR_VARIANT_PROJECTED) {
        OPR_EACH_SAMPLE (i) {
            mixed.r[i] = glow.r[i] + (1 - glow.alpha[i]) * mixed.r[i];
            mixed.g[i] = glow.g[i] + (1 - glow.alpha[i]) * mixed.g[i];
            mixed.b[i] = glow.b[i] + (1 - glow.alpha[i]) * mixed.b[i];
        }
    }
    opr_composite(frame, variant, at, &mixed, trace);
}

// What the projections show of the ray so far, premultiplied.
OPR_KERNEL opr_rgba opr_glow_so_far(const opr_frame *frame, unsigned variant,
                                    const opr_strand strands[OPR_MAX_INSTANCES])
{
    opr_glow glow;
    opr_clear_glow(&glow);
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_PROJECTED) {
        opr_totals totals;
        OPR_EACH_SAMPLE (i)
            opr_note_total(&strands[p].reduction, i, &totals);
        opr_add_glow(&frame->parts[p], opr_variant_of(&frame->parts[p], variant), &totals, &glow);
    }
    return opr_color(glow.r[0], glow.g[0], glow.b[0], glow.alpha[0]);
}

#endif
