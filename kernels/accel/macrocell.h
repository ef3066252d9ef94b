// Builds the skip maps that skip.h reads, one macrocell at a time.
//
// Macrocell c holds the positions from voxel centre 4c up to 4c + 4, so it depends on five voxels a
// side. Its range of values, the min-max grid, is found once for a volume. Interpolation never
// leaves that range, so a macrocell is empty if the transfer function is transparent on all of it.
//
// After each change of transfer function the macrocells are marked by that test, and a pass along
// each axis turns the marks into Chebyshev distances (Deakin and Knackstedt, "Accelerated Volume
// Rendering with Chebyshev Distance Maps", 2019).
#ifndef OPR_KERNELS_ACCEL_MACROCELL_H
#define OPR_KERNELS_ACCEL_MACROCELL_H

#include "kernels/classify/table.h"

OPR_KERNEL uint32_t opr_macrocell_index(const opr_field *field, int x, int y, int z)
{
    const uint32_t row = (uint32_t)z * (uint32_t)field->macrocells[1] + (uint32_t)y;
    return row * (uint32_t)field->macrocells[0] + (uint32_t)x;
}

// Over the finite voxels. Without any, low is above high.
OPR_KERNEL opr_range opr_macrocell_range(const opr_field *field, opr_type type, int x, int y, int z)
{
    const int first[3] = {x * OPR_MACROCELL_SIDE, y * OPR_MACROCELL_SIDE, z * OPR_MACROCELL_SIDE};
    int last[3];
    for (int axis = 0; axis < 3; axis++)
        last[axis] = opr_min_int(first[axis] + OPR_MACROCELL_SIDE, field->size[axis] - 1);
    opr_range range = {FLT_MAX, -FLT_MAX};
    for (int k = first[2]; k <= last[2]; k++)
        for (int j = first[1]; j <= last[1]; j++)
            for (int i = first[0]; i <= last[0]; i++) {
                const float value = opr_fetch_voxel(field, type, i, j, k);
                if (opr_is_finite(value)) {
                    range.low = opr_min(value, range.low);
                    range.high = opr_max(value, range.high);
                }
            }
    return range;
}

// A cubic sample reaches one voxel into the neighbouring macrocells, with a weight of at most 1/6
// for each axis along which it leaves its own. So it takes only that share of what their ranges
// add.
OPR_KERNEL opr_range opr_sampled_range(const opr_field *field, const opr_range *ranges, int x,
                                       int y, int z)
{
    const opr_range own = ranges[opr_macrocell_index(field, x, y, z)];
    if (!field->cubic || own.low > own.high)
        return own;
    opr_range beside[8]; // by the set of axes, since a sample leaves to only one side on each
    for (int axes = 0; axes < 8; axes++)
        beside[axes] = own;
    OPR_UNROLL
    for (int i = 0; i < 27; i++) {
        const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
        const opr_range one = ranges[opr_macrocell_index(
            field, opr_min_int(opr_max_int(x + dx, 0), field->macrocells[0] - 1),
            opr_min_int(opr_max_int(y + dy, 0), field->macrocells[1] - 1),
            opr_min_int(opr_max_int(z + dz, 0), field->macrocells[2] - 1))];
        opr_range *all = &beside[dx * dx + 2 * dy * dy + 4 * dz * dz];
        all->low = opr_min(all->low, one.low);
        all->high = opr_max(all->high, one.high);
    }
    const float sixth = 0.17F; // with room for the rounding of a texture unit's weights
    opr_range range = own;
    for (int axes = 1; axes < 8; axes++) {
        const float share =
            (axes & 1 ? sixth : 1) * (axes & 2 ? sixth : 1) * (axes & 4 ? sixth : 1);
        range.low += share * beside[axes].low - share * own.low;
        range.high += share * beside[axes].high - share * own.high;
    }
    return range;
}

// Whether a sample in a range of values could meet one of the table's entries that `before` counts.
// Since `before` is a prefix sum, two lookups test the whole range.
OPR_KERNEL bool opr_range_counts(const opr_transfer_table *table, const uint16_t *before,
                                 opr_range range)
{
    if (!(range.low <= range.high))
        return false;
    // Rounding can take a filtered value just outside the range of its voxels.
    const float slack = (4 * (range.high - range.low) + fabsf(range.high)) * FLT_EPSILON;
    float low = range.low - slack, high = range.high + slack;
    if (table->log_gain != 0) {
        const float a = opr_logarithm_of(table, low), b = opr_logarithm_of(table, high);
        low = opr_min(a, b);
        high = opr_max(a, b);
    }
    const int first = opr_entry_below(opr_fixed_position(table, low));
    const int last = opr_entry_above(opr_fixed_position(table, high));
    return before[last + 1] > before[first];
}

// 0 for a macrocell whose range counts, and otherwise OPR_MAX_DISTANCE.
OPR_KERNEL uint8_t opr_macrocell_mark(const opr_medium *medium, const opr_range *ranges,
                                      const uint16_t *before, int x, int y, int z)
{
    const opr_range range = opr_sampled_range(&medium->field, ranges, x, y, z);
    return opr_range_counts(&medium->table, before, range) ? 0 : OPR_MAX_DISTANCE;
}

// Of a macrocell in memory that holds only a box of them.
OPR_KERNEL ptrdiff_t opr_index_in(const opr_index_box *box, int x, int y, int z)
{
    const ptrdiff_t row = (ptrdiff_t)(z - box->first[2]) * box->size[1] + (y - box->first[1]);
    return row * box->size[0] + (x - box->first[0]);
}

// One pass of the distance transform: the least max(offset, distance) along one axis of a box.
OPR_KERNEL uint8_t opr_macrocell_spread(const opr_index_box *box, const uint8_t *distances,
                                        int axis, int x, int y, int z)
{
    const uint8_t *macrocell = distances + opr_index_in(box, x, y, z);
    const ptrdiff_t stride =
        axis == 0 ? 1 : (ptrdiff_t)box->size[0] * (axis == 1 ? 1 : box->size[1]);
    const int before = (axis == 0 ? x : axis == 1 ? y : z) - box->first[axis];
    const int after = box->size[axis] - 1 - before;
    int best = *macrocell;
    for (int offset = 1; offset < best; offset++) {
        const int nearer = opr_min_int(macrocell[-opr_min_int(offset, before) * stride],
                                       macrocell[opr_min_int(offset, after) * stride]);
        best = opr_min_int(best, opr_max_int(offset, nearer));
    }
    return (uint8_t)best;
}

// The passes go back and forth between two buffers, and the last ends in the map.
OPR_KERNEL void opr_spread_pass(const opr_field *field, const opr_skip_maps *maps, uint8_t *map,
                                int axis, int x, int y, int z)
{
    uint8_t *first = maps->scratch[0], *second = maps->scratch[1] ? maps->scratch[1] : map;
    const uint8_t distance =
        opr_macrocell_spread(&maps->marked, axis == 1 ? second : first, axis, x, y, z);
    if (axis == 2)
        map[opr_macrocell_index(field, x, y, z)] = distance;
    else
        (axis == 1 ? first : second)[opr_index_in(&maps->marked, x, y, z)] = distance;
}

// Answers for the eight smallest boxes that start at a macrocell, where distances are too coarse.
// Bit dx + 2 dy + 4 dz is set if anything is visible in the box of macrocells from (x, y, z) to
// (x + dx, y + dy, z + dz).
OPR_KERNEL uint8_t opr_macrocell_octant(const opr_field *field, const uint8_t *to_visible, int x,
                                        int y, int z)
{
    if (to_visible[opr_macrocell_index(field, x, y, z)] > 1)
        return 0;
    unsigned bits = 0;
    for (int i = 0; i < 8; i++) {
        const uint32_t macrocell =
            opr_macrocell_index(field, opr_min_int(x + i % 2, field->macrocells[0] - 1),
                                opr_min_int(y + i / 2 % 2, field->macrocells[1] - 1),
                                opr_min_int(z + i / 4, field->macrocells[2] - 1));
        bits |= (unsigned)(to_visible[macrocell] == 0) << i;
    }
    // A box holds the boxes that are smaller along one axis.
    bits |= (bits & 0x55U) << 1;
    bits |= (bits & 0x33U) << 2;
    return (uint8_t)(bits | bits << 4);
}

#endif
