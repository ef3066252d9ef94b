// Takes a tile's rays through the volume, span by span and in step with each other, so that they
// read the same voxels at the same time.
#ifndef OPR_KERNELS_MARCH_H
#define OPR_KERNELS_MARCH_H

#include "kernels/beam.h"
#include "kernels/span.h"

OPR_KERNEL void opr_start_trace(opr_trace *trace)
{
    for (int i = 0; i < OPR_SUMS; i++)
        trace->r[i] = trace->g[i] = trace->b[i] = 0;
    trace->transmittance = 1;
    trace->surface = FLT_MAX;
    trace->samples = 0;
}

OPR_KERNEL void opr_start_path(const opr_frame *frame, opr_trace *trace)
{
    const opr_path *path = &trace->path;
    const bool open = path->enter < path->leave && trace->transmittance > frame->end_transmittance;
    trace->next = open ? opr_span_at(path->enter) : OPR_MAX_STEPS;
    trace->last = open ? opr_span_at(path->leave) : 0;
    trace->alpha = trace->value = 0;
}

OPR_KERNEL bool opr_span_is_empty(const opr_medium *medium, unsigned variant, const opr_path *path,
                                  int span)
{
    const opr_segments at = {(float)(span * OPR_SPAN), 1};
    // In a span that the ray covers in part, a sample may lie anywhere.
    const bool middles = !(variant & OPR_VARIANT_PREINTEGRATED) && opr_covers(path, at);
    const opr_vec3 first = opr_point_at(path, at.start + (middles ? 0.5F : 0));
    const opr_vec3 last = opr_along(first, path->step, middles ? OPR_SPAN - 1 : OPR_SPAN);
    return opr_box_is_empty(medium, opr_cells_between(&medium->field, first, last));
}

// Steps double where errors barely show: behind what hides most of the light, and in faint matter
// that has nothing dense nearby. A ray always enters matter in plain steps.
OPR_KERNEL int opr_stride_at(const opr_medium *medium, const opr_trace *trace, int span)
{
    if (span % 2 || !medium->doubles || !opr_in_matter(trace))
        return 1;
    if (trace->transmittance < medium->look.hidden)
        return 2;
    if (trace->alpha > medium->look.faint) // the map would say no
        return 1;
    const float start = (float)(span * OPR_SPAN);
    const opr_cell_box box =
        opr_cells_along(&medium->field, &trace->path, start + 1, start + (2 * OPR_SPAN - 1));
    return opr_box_is_clear(&medium->field, medium->to_dense, box) ? 2 : 1;
}

OPR_KERNEL void opr_advance(const opr_frame *frame, unsigned variant, int span, opr_trace *trace)
{
    const opr_medium *medium = &frame->medium;
    // In matter the map would only say to go on.
    if (!opr_in_matter(trace) && medium->skips &&
        opr_span_is_empty(medium, variant, &trace->path, span))
        return;
    const int stride = opr_stride_at(medium, trace, span);
    opr_cross(frame, variant, span, stride, trace);
    trace->next = trace->transmittance > frame->end_transmittance ? span + stride : OPR_MAX_STEPS;
}

// Adds to each trace what lies along its path.
OPR_KERNEL void opr_march(const opr_frame *frame, unsigned variant, const opr_beam *beam,
                          opr_trace traces[OPR_OWN_RAYS])
{
    OPR_EACH_RAY (i)
        opr_start_path(frame, &traces[i]);
    bool in_matter = false;
    for (int span = beam->first;; span++) {
        if (!opr_tile_any(in_matter) && frame->medium.skips)
            span = opr_beam_next(beam, span);
        bool unfinished = in_matter = false;
        OPR_EACH_RAY (i) {
            opr_trace *trace = &traces[i];
            if (trace->next <= span && span <= trace->last)
                opr_advance(frame, variant, span, trace);
            const bool goes_on = opr_max_int(trace->next, span + 1) <= trace->last;
            unfinished |= goes_on;
            in_matter |= goes_on && opr_in_matter(trace);
        }
        if (!opr_tile_any(unfinished))
            return;
    }
}

#endif
