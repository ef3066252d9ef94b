// One leg of a ray's way through a scene that is drawn in blocks.
//
// The blocks are marched one after another, nearest first, and each ray takes up where it left off.
// They divide it only at points of its lattice, so it takes the samples that it would in one march.
// A sample may then lie a little outside its block, in the apron that the block is loaded with.
#ifndef OPR_KERNELS_LEG_H
#define OPR_KERNELS_LEG_H

#include "kernels/stops.h"

// An even point, so that a doubled step stays whole too.
OPR_KERNEL float opr_on_lattice(float t)
{
    return 2 * opr_floor(opr_clamp(t, -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS) / 2 + 0.5F);
}

// Neighbours find the same t for the face that they share, so they leave no gap and no overlap.
OPR_KERNEL opr_range opr_leg_range(const opr_frame *frame, const opr_pixel *pixel)
{
    const opr_leg *leg = &frame->leg;
    const opr_ray ray = opr_ray_at(frame, pixel->x, pixel->y);
    const float shift = opr_lattice_shift(frame, pixel->x, pixel->y);
    opr_path path = {opr_map(&leg->to_grid, ray.anchor),
                     opr_transform(leg->to_grid.rows, ray.direction),
                     ray.direction,
                     -FLT_MAX,
                     FLT_MAX,
                     0};
    opr_clip_to_box(&path, leg->low, leg->high);
    const opr_range range = {opr_on_lattice(path.enter - shift),
                             opr_on_lattice(path.leave - shift)};
    return range;
}

OPR_KERNEL opr_carry *opr_carry_of(const opr_frame *frame, const opr_pixel *pixel)
{
    return frame->leg.carries +
           opr_pixel_index(&frame->film, pixel->x, pixel->y) * (size_t)frame->leg.records;
}

// Layers before a team member's share are another's to draw.
OPR_KERNEL void opr_begin_carry(const opr_frame *frame, opr_pixel *pixel, opr_range range)
{
    opr_carry *carry = opr_carry_of(frame, pixel);
    while (opr_next_layer(frame, pixel) < range.low)
        pixel->layers_passed++;
    const opr_carry ray = {opr_color(0, 0, 0, 1), FLT_MAX, 0, pixel->layers_passed, 0};
    const opr_carry part = {opr_color(0, 0, 0, 0), 0, 0,
                            range.low > -OPR_MAX_STEPS ? OPR_UNKNOWN : 0, 0};
    for (int i = 0; i < frame->leg.records; i++)
        carry[i] = i ? part : ray;
}

OPR_KERNEL bool opr_meets(const opr_path *path, opr_range range)
{
    return opr_max(path->enter, range.low) < opr_min(path->leave, range.high);
}

OPR_KERNEL bool opr_meets_any(const opr_frame *frame, unsigned variant, const opr_path *path,
                              const opr_strand strands[OPR_MAX_INSTANCES], opr_range range)
{
    bool meets = opr_meets(path, range);
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_ISO)
        meets |= opr_meets(&strands[p].path, range);
    return meets;
}

// Where no one has said which solids the ray is in, it finds out as at the near plane. It then
// starts a little early, since a surface drawn twice shows less than one that both members miss.
OPR_KERNEL void opr_resume_search(const opr_leg *leg, opr_range range, int inside,
                                  opr_strand *strand)
{
    if (inside == OPR_UNKNOWN && range.low - leg->overlap > strand->path.enter) {
        strand->path.enter = range.low - leg->overlap;
        strand->hit.from_inside = true;
    }
    strand->path.leave = opr_min(strand->path.leave, range.high + leg->overlap);
    strand->hit.piece =
        inside == OPR_UNKNOWN ? strand->path.enter : opr_max(strand->path.enter, range.low);
    strand->hit.inside = opr_max_int(inside, 0);
    strand->hit.t = leg->kind == OPR_LEG_BLOCK ? -FLT_MAX : FLT_MAX;
}

OPR_KERNEL void opr_load_carry(const opr_frame *frame, unsigned variant, opr_range range,
                               opr_pixel *pixel, opr_trace *trace,
                               opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_carry *carry = opr_carry_of(frame, pixel);
    trace->r[0] = carry->color.r;
    trace->g[0] = carry->color.g;
    trace->b[0] = carry->color.b;
    trace->transmittance = carry->color.a;
    trace->surface = carry->value;
    trace->samples = frame->leg.kind == OPR_LEG_END ? carry->samples : 0;
    pixel->layers_passed = carry->count;
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_PROJECTED | OPR_VARIANT_ISO) {
        const opr_reduction so_far = {carry[1 + p].weight, carry[1 + p].value, carry[1 + p].color};
        strands[p].reduction = so_far;
        if (frame->parts[p].variant & OPR_VARIANT_ISO)
            opr_resume_search(&frame->leg, range, carry[1 + p].count, &strands[p]);
    }
}

// Confines a ray that has just been started to this leg. One with nothing to do there is finished.
OPR_KERNEL void opr_resume(const opr_frame *frame, unsigned variant, opr_pixel *pixel,
                           opr_path *path, opr_trace *trace, opr_strand strands[OPR_MAX_INSTANCES])
{
    const opr_leg_kind kind = frame->leg.kind;
    const opr_range range = opr_leg_range(frame, pixel);
    bool goes_on = !pixel->depths_passed;
    if (goes_on && kind == OPR_LEG_BEGIN)
        opr_begin_carry(frame, pixel, range);
    if (goes_on && kind != OPR_LEG_END)
        goes_on = range.low < range.high &&
                  opr_carry_of(frame, pixel)->color.a > frame->end_transmittance;
    if (goes_on && (kind == OPR_LEG_PROBE || kind == OPR_LEG_BLOCK))
        goes_on = opr_meets_any(frame, variant, path, strands, range);
    trace->samples = goes_on && kind == OPR_LEG_PROBE;
    goes_on &= kind != OPR_LEG_BEGIN && kind != OPR_LEG_PROBE;

    path->enter = opr_max(path->enter, range.low);
    path->leave = goes_on && kind == OPR_LEG_BLOCK ? opr_min(path->leave, range.high) : path->enter;
    pixel->depths[0] =
        kind == OPR_LEG_END ? pixel->depths[0] : opr_min(pixel->depths[0], range.high);
    pixel->depths_passed = !goes_on;
    if (goes_on)
        opr_load_carry(frame, variant, range, pixel, trace, strands);
}

// The search may have found a surface beyond this leg. The next one will find it again.
OPR_KERNEL int opr_inside_at_end(const opr_hit *hit)
{
    return fabsf(hit->t) < FLT_MAX ? hit->inside + (hit->rising ? -1 : 1) : hit->inside;
}

OPR_KERNEL void opr_suspend(const opr_frame *frame, unsigned variant, opr_pixel *pixel,
                            const opr_trace *trace, const opr_strand strands[OPR_MAX_INSTANCES])
{
    opr_carry *carry = opr_carry_of(frame, pixel);
    pixel->depths_passed++;
    carry->color = opr_color(opr_total(trace->r), opr_total(trace->g), opr_total(trace->b),
                             trace->transmittance);
    carry->value = trace->surface;
    carry->samples += trace->samples;
    carry->count = pixel->layers_passed;
    OPR_EACH_PART (p, frame, variant, OPR_VARIANT_PROJECTED | OPR_VARIANT_ISO) {
        const opr_reduction *so_far = &strands[p].reduction;
        const opr_carry part = {so_far->paint, so_far->value, so_far->weight,
                                opr_inside_at_end(&strands[p].hit), 0};
        carry[1 + p] = part;
    }
}

#endif
