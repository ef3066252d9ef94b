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

OPR_KERNEL void opr_widen_range(opr_range *all, opr_range one)
{
    all->low = one.low < all->low ? one.low : all->low; // NaN has no part in it
    all->high = one.high > all->high ? one.high : all->high;
}

// Widens `all` by what one page holds of a box of cells. An absent page may hold anything, and so
// may one of which the box has too many cells to look at.
OPR_KERNEL void opr_add_page_to_range(const opr_field *field, const int page[3], const int low[3],
                                      const int high[3], opr_range *all)
{
    enum { MOST_CELLS = 64 };
    const int bits = field->page_bits - OPR_CELL_BITS;
    const uint32_t index = opr_page_index(field, page[0], page[1], page[2]);
    const uint32_t state = field->paging.states[index];
    if (state == OPR_PAGE_EMPTY)
        return;
    if (state == OPR_PAGE_FLAT) {
        const opr_range flat = {field->paging.pages[index].value, field->paging.pages[index].value};
        opr_widen_range(all, flat);
        return;
    }
    int first[3], count[3];
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int corner = page[axis] << bits;
        first[axis] = opr_max_int(low[axis] - corner, 0);
        count[axis] = opr_min_int(high[axis] - corner + 1, 1 << bits) - first[axis];
    }
    if (state == OPR_PAGE_ABSENT || count[0] * count[1] * count[2] > MOST_CELLS) {
        const opr_range any = {-FLT_MAX / 16, FLT_MAX / 16};
        opr_widen_range(all, any);
        return;
    }
    // Four at a time, so that their loads overlap. Those beyond the box repeat its last.
    const opr_range *cells = field->paging.cells + ((size_t)(state - OPR_PAGE_FLAT) << 3 * bits) +
                             (((first[2] << bits | first[1]) << bits) | first[0]);
    OPR_ROLLED
    for (int z = 0; z < count[2]; z++) {
        OPR_ROLLED
        for (int y = 0; y < count[1]; y += 2) {
            OPR_ROLLED
            for (int x = 0; x < count[0]; x += 2) {
                const opr_range *at = cells + (((z << bits) + y) << bits) + x;
                const int right = x + 1 < count[0], up = (y + 1 < count[1]) << bits;
                const opr_range four[4] = {at[0], at[right], at[up], at[up + right]};
                OPR_UNROLL
                for (int i = 0; i < 4; i++)
                    opr_widen_range(all, four[i]);
            }
        }
    }
}

// True only if no value in a box of a paged field counts. Bricks come and go, so they have no maps:
// the ranges of their cells are classified here. A cubic sample reaches into the next macrocell.
OPR_KERNEL bool opr_paged_box_is_clear(const opr_medium *medium, const uint16_t *before,
                                       opr_macrocell_box box)
{
    enum { MOST_PAGES = 4 }; // along each axis
    const opr_field *field = &medium->field;
    const int bits = field->page_bits - OPR_CELL_BITS, lead = OPR_PAGE_LEAD / OPR_MACROCELL_SIDE;
    int low[3], high[3], page[3];
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int last = box.low[axis] + box.more[axis] + field->cubic;
        low[axis] = (opr_max_int(box.low[axis] - field->cubic, 0) + lead) >> 1;
        high[axis] = (opr_min_int(last, field->macrocells[axis] - 1) + lead) >> 1;
        if ((high[axis] >> bits) - (low[axis] >> bits) >= MOST_PAGES)
            return false;
    }
    opr_range all = {FLT_MAX, -FLT_MAX};
    OPR_ROLLED
    for (page[2] = low[2] >> bits; page[2] <= high[2] >> bits; page[2]++) {
        OPR_ROLLED
        for (page[1] = low[1] >> bits; page[1] <= high[1] >> bits; page[1]++) {
            OPR_ROLLED
            for (page[0] = low[0] >> bits; page[0] <= high[0] >> bits; page[0]++)
                opr_add_page_to_range(field, page, low, high, &all);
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
