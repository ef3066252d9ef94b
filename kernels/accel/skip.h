// Empty-space skipping: what the skip maps say about a stretch of a ray. It passes over only
// samples whose opacity is exactly zero, and moves no other sample, so it changes no pixel.
#ifndef OPR_KERNELS_ACCEL_SKIP_H
#define OPR_KERNELS_ACCEL_SKIP_H

#include "kernels/accel/macrocell.h"
#include "kernels/paging/pages.h"
#include "kernels/volume/path.h"

// The macrocells from `low` to `low` + `more`.
typedef struct opr_macrocell_box {
    int low[3], more[3];
} opr_macrocell_box;

OPR_KERNEL int opr_macrocell_at(float position, int macrocells)
{
    const float macrocell = position * (1.0F / OPR_MACROCELL_SIDE) - 0.5F / OPR_MACROCELL_SIDE;
    return opr_floor_within(macrocell, macrocells - 1);
}

// The macrocells that hold the box between two opposite corners in grid space.
OPR_KERNEL opr_macrocell_box opr_macrocells_between(const opr_field *field, opr_vec3 a, opr_vec3 b)
{
    const float corners[3][2] = {{a.x, b.x}, {a.y, b.y}, {a.z, b.z}};
    opr_macrocell_box box;
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int from = opr_macrocell_at(corners[axis][0], field->macrocells[axis]);
        const int to = opr_macrocell_at(corners[axis][1], field->macrocells[axis]);
        box.low[axis] = opr_min_int(from, to);
        box.more[axis] = opr_max_int(from, to) - box.low[axis];
    }
    return box;
}

OPR_KERNEL opr_macrocell_box opr_macrocells_along(const opr_field *field, const opr_path *path,
                                                  float from, float to)
{
    return opr_macrocells_between(field, opr_point_at(path, from), opr_point_at(path, to));
}

// True only if no macrocell of the box is at distance 0. A distance d at the middle clears the cube
// that reaches d - 1 macrocells each way.
OPR_KERNEL bool opr_box_is_clear(const opr_field *field, const uint8_t *distances,
                                 opr_macrocell_box box)
{
    const int widest = opr_max_int(opr_max_int(box.more[0], box.more[1]), box.more[2]);
    const uint32_t middle =
        opr_macrocell_index(field, box.low[0] + (box.more[0] >> 1), box.low[1] + (box.more[1] >> 1),
                            box.low[2] + (box.more[2] >> 1));
    return 2 * distances[middle] > widest + 1;
}

// The range of values in one cell of a paged field. That of an absent page may be any.
OPR_KERNEL opr_range opr_cell_range(const opr_field *field, int x, int y, int z)
{
    const int bits = field->page_bits - OPR_CELL_BITS, mask = (1 << bits) - 1;
    const uint32_t page = opr_page_index(field, x >> bits, y >> bits, z >> bits);
    const uint32_t state = field->paging.states[page];
    const uint32_t cell = (uint32_t)((((z & mask) << bits | (y & mask)) << bits) | (x & mask));
    if (state > OPR_PAGE_FLAT)
        return field->paging.cells[(size_t)(state - 1) << 3 * bits | cell];
    const float value = field->paging.pages[page].value;
    const opr_range range = {state ? value : -FLT_MAX / 16, state ? value : FLT_MAX / 16};
    return range;
}

// True only if no value in a box of a paged field counts. Bricks come and go, so they have no maps:
// the ranges of their cells are classified here. A wide box is cleared only by flat pages.
OPR_KERNEL bool opr_paged_box_is_clear(const opr_medium *medium, const uint16_t *before,
                                       opr_macrocell_box box)
{
    enum { MOST_MORE = 3 };
    const opr_field *field = &medium->field;
    const int widest = opr_max_int(opr_max_int(box.more[0], box.more[1]), box.more[2]);
    const bool by_pages = widest > 2 * MOST_MORE;
    const int bits = by_pages ? field->page_bits - OPR_CELL_BITS : 0;
    if (widest >> bits > 2 * MOST_MORE)
        return false;
    int low[3], high[3];
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int first = box.low[axis] + OPR_PAGE_LEAD / OPR_MACROCELL_SIDE;
        low[axis] = first >> (1 + bits);
        high[axis] = (first + box.more[axis]) >> (1 + bits);
    }
    opr_range all = {FLT_MAX, -FLT_MAX};
    OPR_ROLLED
    for (int z = low[2]; z <= high[2]; z++) {
        OPR_ROLLED
        for (int y = low[1]; y <= high[1]; y++) {
            OPR_ROLLED
            for (int x = low[0]; x <= high[0]; x++) {
                if (by_pages &&
                    field->paging.states[opr_page_index(field, x, y, z)] > OPR_PAGE_FLAT)
                    return false;
                const opr_range one = opr_cell_range(field, x << bits, y << bits, z << bits);
                all.low = one.low < all.low ? one.low : all.low; // NaN has no part in it
                all.high = one.high > all.high ? one.high : all.high;
            }
        }
    }
    return !opr_range_counts(&medium->table, before, all);
}

// True only if all of the box is faint, or empty.
OPR_KERNEL bool opr_box_is_faint(const opr_medium *medium, unsigned features, opr_macrocell_box box)
{
    return opr_is_paged(&medium->field, features)
               ? opr_paged_box_is_clear(medium, medium->dense_before, box)
               : opr_box_is_clear(&medium->field, medium->to_dense, box);
}

// True only if nothing in the box is visible. Exact up to two macrocells a side, which is the size
// of a span at the default step.
OPR_KERNEL bool opr_box_is_empty(const opr_medium *medium, unsigned features, opr_macrocell_box box)
{
    if (opr_is_paged(&medium->field, features))
        return opr_paged_box_is_clear(medium, medium->visible_before, box);
    if ((box.more[0] | box.more[1] | box.more[2]) > 1)
        return opr_box_is_clear(&medium->field, medium->to_visible, box);
    const uint32_t macrocell =
        opr_macrocell_index(&medium->field, box.low[0], box.low[1], box.low[2]);
    return !(medium->octants[macrocell] >> (box.more[0] + 2 * box.more[1] + 4 * box.more[2]) & 1);
}

OPR_KERNEL bool opr_batch_is_empty(const opr_medium *medium, unsigned features,
                                   const opr_path *path, opr_segments at)
{
    // Samples lie at the middles of segments, unless they are pre-integrated or the path covers
    // only part of them.
    const bool middles = !(features & OPR_FEATURE_PREINTEGRATED) && opr_covers(path, at);
    const float stride = (float)at.stride;
    const opr_vec3 first = opr_point_at(path, at.start + (middles ? 0.5F : 0) * stride);
    const opr_vec3 last =
        opr_along(first, path->step, (middles ? OPR_SPAN - 1 : OPR_SPAN) * stride);
    return opr_box_is_empty(medium, features, opr_macrocells_between(&medium->field, first, last));
}

#endif
