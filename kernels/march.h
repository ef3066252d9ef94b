// Takes a tile's rays through the volume, span by span and in step with each other, so that they
// read the same voxels at the same time.
#ifndef OPR_KERNELS_MARCH_H
#define OPR_KERNELS_MARCH_H

#include "kernels/beam.h"
#include "kernels/mix.h"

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

// Steps double where errors barely show: behind what hides most of the light, and in faint matter
// that has nothing dense nearby. A ray always enters matter in plain steps.
OPR_KERNEL int opr_stride_at(const opr_medium *medium, unsigned variant, const opr_trace *trace,
                             int span)
{
    if (span % 2 || !medium->doubles || !opr_in_matter(trace))
        return 1;
    if (trace->transmittance < medium->look.hidden)
        return 2;
    if ((variant & OPR_VARIANT_MIXTURE) || trace->alpha > medium->look.faint) // no map would agree
        return 1;
    const float start = (float)(span * OPR_SPAN);
    const opr_cell_box box =
        opr_cells_along(&medium->field, &trace->path, start + 1, start + (2 * OPR_SPAN - 1));
    return opr_box_is_clear(&medium->field, medium->to_dense, box) ? 2 : 1;
}

OPR_KERNEL void opr_advance(const opr_frame *frame, unsigned variant, int span, opr_trace *trace,
                            opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_medium *medium = &frame->medium;
    // In matter the map would only say to go on.
    if (!(variant & OPR_VARIANT_MIXTURE) && !opr_in_matter(trace) && medium->skips &&
        opr_span_is_empty(medium, variant, &trace->path, span))
        return;
    const int stride = opr_stride_at(medium, variant, trace, span);
    if (variant & OPR_VARIANT_MIXTURE)
        opr_cross_mixture(frame, variant, span, stride, trace, strands);
    else
        opr_cross(frame, variant, span, stride, trace);
    trace->next = trace->transmittance > frame->end_transmittance ? span + stride : OPR_MAX_STEPS;
}

// A march that goes on from a stop need not start at the beam's beginning.
OPR_KERNEL int opr_first_span(unsigned variant, const opr_beam *beam,
                              const opr_trace traces[OPR_OWN_RAYS])
{
    if (!(variant & OPR_VARIANT_EXTRAS))
        return beam->first;
    int first = OPR_MAX_STEPS;
    OPR_EACH_RAY (i)
        first = opr_min_int(first, traces[i].next);
    return (int)opr_tile_min((float)first);
}

// Adds to each trace what lies along its path.
OPR_KERNEL void opr_march(const opr_frame *frame, unsigned variant, const opr_beam *beam,
                          opr_trace traces[OPR_OWN_RAYS],
                          opr_strand strands[OPR_OWN_RAYS][OPR_MAX_INSTANCES])
{
    OPR_EACH_RAY (i)
        opr_start_path(frame, &traces[i]);
    bool in_matter = false;
    for (int span = opr_first_span(variant, beam, traces);; span++) {
        if (!opr_tile_any(in_matter) && frame->medium.skips)
            span = opr_beam_next(beam, span);
        bool unfinished = in_matter = false;
        OPR_EACH_RAY (i) {
            opr_trace *trace = &traces[i];
            if (trace->next <= span && span <= trace->last)
                opr_advance(frame, variant, span, trace, strands[i]);
            const bool goes_on = opr_max_int(trace->next, span + 1) <= trace->last;
            unfinished |= goes_on;
            in_matter |= goes_on && opr_in_matter(trace);
        }
        if (!opr_tile_any(unfinished))
            return;
    }
}

#endif
