// Empty-space skipping: what the skip maps say about a stretch of a ray. It passes over only
// samples whose opacity is exactly zero, and moves no other sample, so it changes no pixel.
#ifndef OPR_KERNELS_ACCEL_SKIP_H
#define OPR_KERNELS_ACCEL_SKIP_H

#include "kernels/accel/macrocell.h"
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

// True only if nothing in the box is visible. Exact up to two macrocells a side, which is the size
// of a span at the default step.
OPR_KERNEL bool opr_box_is_empty(const opr_medium *medium, opr_macrocell_box box)
{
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
    return opr_box_is_empty(medium, opr_macrocells_between(&medium->field, first, last));
}

#endif
