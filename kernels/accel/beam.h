// A beam encloses all the paths of a tile, and rules out empty spans for all of them at once.
//
// It looks up 32 places along its length at a time, one for each thread of a warp. Rays that leap
// through a distance map by themselves would wait on each lookup in turn, and fall out of step.
#ifndef OPR_KERNELS_ACCEL_BEAM_H
#define OPR_KERNELS_ACCEL_BEAM_H

#include "kernels/accel/skip.h"

enum { OPR_WORD_BITS = OPR_TILE_RAYS, OPR_BEAM_BITS = OPR_TILE_RAYS * OPR_WORD_BITS };

// A row of bits, each set if its spans may hold something visible. Each ray keeps one word of them.
typedef struct opr_beam {
    int first, last; // spans; it is empty if `first` > `last`
    int shift;       // a bit stands for 2^shift spans, which is 1 unless the beam is very long
    uint32_t words[OPR_OWN_RAYS];
} opr_beam;

// In grid space.
typedef struct opr_bounds {
    opr_vec3 low, high;
} opr_bounds;

OPR_KERNEL opr_vec3 opr_tile_least(opr_vec3 v)
{
    return opr_vec(opr_tile_min(v.x), opr_tile_min(v.y), opr_tile_min(v.z));
}

// The box around all of a tile's paths at one t.
OPR_KERNEL opr_bounds opr_bounds_at(const opr_path paths[OPR_OWN_RAYS], float t)
{
    opr_bounds box = {opr_point_at(&paths[0], t), opr_point_at(&paths[0], t)};
    for (int i = 1; i < OPR_OWN_RAYS; i++) {
        box.low = opr_least(box.low, opr_point_at(&paths[i], t));
        box.high = opr_greatest(box.high, opr_point_at(&paths[i], t));
    }
    const opr_vec3 margin = opr_vec(1 / 64.0F, 1 / 64.0F, 1 / 64.0F); // for rounding
    box.low = opr_along(opr_tile_least(box.low), margin, -1);
    box.high = opr_along(margin, opr_tile_least(opr_scaled(box.high, -1)), -1);
    return box;
}

OPR_KERNEL opr_vec3 opr_slope(opr_vec3 from, opr_vec3 to, float length)
{
    return opr_scaled(opr_along(to, from, -1), 1 / length);
}

// Sets the bits of the spans in which a medium may show. Paths are straight, so if two boxes hold
// them all at two values of t, a blend of the boxes holds them at every t between. `low` and `high`
// bound all that the paths cross during the first bit, and move along their slopes from there.
OPR_KERNEL void opr_mark_beam(const opr_medium *medium, unsigned features,
                              const opr_path paths[OPR_OWN_RAYS], opr_beam *beam)
{
    const int bits = ((beam->last - beam->first) >> beam->shift) + 1;
    const float steps = (float)(OPR_SPAN << beam->shift), start = (float)(beam->first * OPR_SPAN);
    const float length = (float)bits * steps;
    const opr_bounds near = opr_bounds_at(paths, start), far = opr_bounds_at(paths, start + length);
    const opr_vec3 low_slope = opr_slope(near.low, far.low, length);
    const opr_vec3 high_slope = opr_slope(near.high, far.high, length);
    const opr_vec3 low = opr_least(near.low, opr_along(near.low, low_slope, steps));
    const opr_vec3 high = opr_greatest(near.high, opr_along(near.high, high_slope, steps));

    for (int word = 0; word * OPR_WORD_BITS < bits; word++) {
        uint32_t own = 0;
        OPR_EACH_RAY (i) {
            const int bit = word * OPR_WORD_BITS + opr_ray_number(i);
            const float t = (float)bit * steps;
            if (bit < bits && !opr_box_is_empty(medium, features,
                                                opr_macrocells_between(
                                                    &medium->field, opr_along(low, low_slope, t),
                                                    opr_along(high, high_slope, t))))
                own |= 1U << i;
        }
        opr_tile_add_bits(beam->words, word, opr_tile_bits(own));
    }
}

// With no bit set yet.
OPR_KERNEL opr_beam opr_beam_around(const opr_path paths[OPR_OWN_RAYS])
{
    opr_beam beam = {1, 0, 0, {0}};
    float t_min = FLT_MAX, t_max = -FLT_MAX;
    OPR_EACH_RAY (i) {
        if (!opr_path_is_empty(&paths[i])) {
            t_min = opr_min(t_min, paths[i].t_min);
            t_max = opr_max(t_max, paths[i].t_max);
        }
    }
    if (!opr_tile_any(t_min < t_max))
        return beam;
    beam.first = opr_span_at(opr_tile_min(t_min));
    beam.last = opr_span_at(-opr_tile_min(-t_max));
    while ((beam.last - beam.first) >> beam.shift >= OPR_BEAM_BITS)
        beam.shift++;
    return beam;
}

// The beam of a tile with one volume.
OPR_KERNEL opr_beam opr_beam_through(const opr_medium *medium, unsigned features,
                                     const opr_path paths[OPR_OWN_RAYS])
{
    opr_beam beam = opr_beam_around(paths);
    if (beam.first <= beam.last && medium->skip_empty)
        opr_mark_beam(medium, features, paths, &beam);
    return beam;
}

// The first span from `span` on that may hold something visible, or one beyond the beam's last.
OPR_KERNEL int opr_beam_next(const opr_beam *beam, int span)
{
    while (span <= beam->last) {
        const unsigned bit = (unsigned)(span - beam->first) >> beam->shift;
        const uint32_t ahead =
            opr_tile_get(beam->words, (int)(bit / OPR_WORD_BITS)) >> bit % OPR_WORD_BITS;
        if (ahead)
            return opr_max_int(span,
                               beam->first + (((int)bit + opr_lowest_bit(ahead)) << beam->shift));
        span = beam->first + (int)(((bit | (OPR_WORD_BITS - 1)) + 1) << beam->shift);
    }
    return span;
}

#endif
