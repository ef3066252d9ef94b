// One ray through one span: fetch, classify, shade and composite, front to back.
//
// The work is done stage by stage, not sample by sample. On the GPU each stage's fetches are then
// all in flight at once, and on the CPU each stage is vector arithmetic.
#ifndef OPR_KERNELS_SPAN_H
#define OPR_KERNELS_SPAN_H

#include "kernels/classify.h"
#include "kernels/ray.h"
#include "kernels/shade.h"

// A ray under way.
typedef struct opr_trace {
    opr_path path;  // up to the stop at hand
    int next, last; // the spans that it has yet to cross
    float alpha;    // of its latest sample, or 0 after a skip
    float value;    // of that sample

    float r[OPR_SUMS], g[OPR_SUMS], b[OPR_SUMS]; // add up to its premultiplied colour
    float transmittance;
    float surface; // the t at which it passed the frame's surface opacity, or FLT_MAX
    int samples;
} opr_trace;

OPR_KERNEL bool opr_in_matter(const opr_trace *trace)
{
    return trace->alpha > 0;
}

// Puts a batch's samples at the middles or the ends of its segments. A segment that the ray covers
// in part is sampled within that part, so nothing shows from behind a wall.
OPR_KERNEL void opr_place(const opr_path *path, opr_segments at, bool regular, bool at_ends,
                          opr_batch *batch)
{
    const float inset = at_ends ? 0 : 0.5F;
    const opr_vec3 first = opr_point_at(path, at.start + inset * (float)at.stride);
    const opr_vec3 step = opr_scaled(path->step, (float)at.stride);
    OPR_EACH_SAMPLE (i) {
        const float end = opr_segment_end(path, at, i) - at.start;
        const float length = end - (opr_segment_end(path, at, i - 1) - at.start);
        const float trimmed = (end - inset * length) / (float)at.stride - inset;
        opr_set_position(batch, i,
                         opr_along(first, step, regular ? (float)(i + at_ends) : trimmed));
    }
}

// Pre-integration needs the value at the batch's start. After a skip, that takes one more sample.
OPR_KERNEL float opr_value_at_start(const opr_field *field, unsigned variant,
                                    const opr_trace *trace, opr_segments at)
{
    if (!(variant & OPR_VARIANT_PREINTEGRATED))
        return -FLT_MAX;
    if (opr_in_matter(trace))
        return trace->value;
    return opr_fetch_value(field,
                           opr_point_at(&trace->path, opr_segment_end(&trace->path, at, -1)));
}

// How many of the segments the ray covers at all.
OPR_KERNEL int opr_count_covered(const opr_path *path, opr_segments at)
{
    const float before = opr_floor((path->enter - at.start) / (float)at.stride);
    const float beyond = opr_floor(OPR_SPAN - (path->leave - at.start) / (float)at.stride);
    return OPR_SPAN - (int)opr_max(before, 0) - (int)opr_max(beyond, 0);
}

// A segment counts by the part of it that the ray covers. This is what keeps contact with geometry
// smooth.
OPR_KERNEL void opr_trim(const opr_path *path, opr_segments at, opr_batch *batch)
{
    // In one loop, GCC would branch around the work and make no vector code.
    float lengths[OPR_SPAN], trimmed[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        lengths[i] = opr_segment_length(path, at, i);
        trimmed[i] = opr_opacity_over(batch->alpha[i], lengths[i] / (float)at.stride);
    }
    OPR_EACH_SAMPLE (i)
        batch->alpha[i] = lengths[i] == (float)at.stride ? batch->alpha[i] : trimmed[i];
}

// Notes where the surface opacity is reached. `reaching` is the light that gets to each segment.
OPR_KERNEL void opr_find_surface(const opr_frame *frame, opr_segments at, const opr_batch *batch,
                                 const float reaching[OPR_SPAN], opr_trace *trace)
{
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        const float remaining = frame->surface_transmittance / reaching[i];
        if (remaining < 1 && batch->alpha[i] > 0) {
            const float start = opr_segment_end(&trace->path, at, i - 1);
            const float share = opr_saturate(opr_log2(remaining) / opr_log2(1 - batch->alpha[i]));
            trace->surface = start + (opr_segment_end(&trace->path, at, i) - start) * share;
        }
    }
}

// The last segment counts only as far as it takes to reach the ray's end opacity, so that the
// picture has no contours where rays take one sample more.
OPR_KERNEL void opr_composite(const opr_frame *frame, unsigned variant, opr_segments at,
                              const opr_batch *batch, opr_trace *trace)
{
    const float end = frame->end_transmittance, before = trace->transmittance;
    float reaching[OPR_SPAN], leaving[OPR_SPAN];
    opr_attenuate(before, batch->alpha, reaching, leaving);
    OPR_EACH_SAMPLE (i) {
        const float weight = opr_max(reaching[i], end) - opr_max(leaving[i], end);
        const int sum = OPR_SUMS > 1 ? i : 0;
        trace->r[sum] += weight * batch->r[i];
        trace->g[sum] += weight * batch->g[i];
        trace->b[sum] += weight * batch->b[i];
    }
    trace->transmittance = opr_max(leaving[OPR_SPAN - 1], end);
    if ((variant & OPR_VARIANT_EXTRAS) && before > frame->surface_transmittance &&
        trace->transmittance <= frame->surface_transmittance)
        opr_find_surface(frame, at, batch, reaching, trace);
}

// A batch is `regular` if the ray covers all of it and opacity does not depend on gradients.
OPR_KERNEL void opr_run_batch(const opr_frame *frame, unsigned variant, bool regular,
                              opr_segments at, opr_trace *trace)
{
    const opr_medium *medium = &frame->medium;
    const opr_look *look = &medium->look;
    const bool shaded = variant & OPR_VARIANT_SHADED;
    const bool preintegrated = variant & OPR_VARIANT_PREINTEGRATED;
    opr_batch batch;
    opr_place(&trace->path, at, regular, preintegrated, &batch);
    opr_fetch_values(&medium->field, variant, &batch);
    trace->samples += regular ? OPR_SPAN : opr_count_covered(&trace->path, at);
    const float start = opr_value_at_start(&medium->field, variant, trace, at);
    // Cells are coarser than voxels, so near a surface many batches hold nothing.
    if (opr_all_below(look, &batch, start)) {
        trace->alpha = 0;
        return;
    }
    if (preintegrated)
        opr_classify_segments(look, variant, at.stride, start, &batch);
    else
        opr_classify_points(look, variant, at.stride, &batch);
    trace->value = batch.value[OPR_SPAN - 1];
    trace->alpha = batch.alpha[OPR_SPAN - 1];
    if (shaded && preintegrated) // light from the ends would be half a step too deep
        opr_place(&trace->path, at, regular, false, &batch);
    if (shaded && !(variant & OPR_VARIANT_FUSED))
        opr_fetch_gradients(&medium->field, &batch);
    if (shaded)
        opr_shade(frame, look, variant,
                  opr_setting_of(frame, frame->parts, variant, &trace->path, at), &batch);
    if (!regular && shaded && look->gradient_scale > 0)
        opr_weigh_by_gradient(look, at.stride, &batch);
    if (!regular)
        opr_trim(&trace->path, at, &batch);
    opr_composite(frame, variant, at, &batch, trace);
}

// Crosses a span, or with a `stride` of 2 two of them in steps twice as long.
OPR_KERNEL void opr_cross(const opr_frame *frame, unsigned variant, int span, int stride,
                          opr_trace *trace)
{
    const opr_segments at = {(float)(span * OPR_SPAN), stride};
    // Two copies, so that the common one does not pay for the other's registers.
    if (opr_rays_agree(opr_covers(&trace->path, at)) && frame->medium.look.gradient_scale == 0)
        opr_run_batch(frame, variant, true, at, trace);
    else
        opr_run_batch(frame, variant, false, at, trace);
}

#endif
