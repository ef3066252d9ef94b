// What the cell maps say about a stretch of a ray. Skipping passes over only samples whose opacity
// is exactly zero, so it changes no pixel.
#ifndef OPR_KERNELS_SKIP_H
#define OPR_KERNELS_SKIP_H

#include "kernels/cells.h"
#include "kernels/ray.h"

// The cells from `low` to `low` + `more`.
typedef struct opr_cell_box {
    int low[3], more[3];
} opr_cell_box;

OPR_KERNEL int opr_cell_at(float position, int cells)
{
    const float cell = position * (1.0F / OPR_CELL_VOXELS) - 0.5F / OPR_CELL_VOXELS;
    return opr_floor_within(cell, cells - 1);
}

// The cells that serve the box between two opposite corners in grid space.
OPR_KERNEL opr_cell_box opr_cells_between(const opr_field *field, opr_vec3 a, opr_vec3 b)
{
    const float corners[3][2] = {{a.x, b.x}, {a.y, b.y}, {a.z, b.z}};
    opr_cell_box box;
    OPR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int from = opr_cell_at(corners[axis][0], field->cells[axis]);
        const int to = opr_cell_at(corners[axis][1], field->cells[axis]);
        box.low[axis] = opr_min_int(from, to);
        box.more[axis] = opr_max_int(from, to) - box.low[axis];
    }
    return box;
}

OPR_KERNEL opr_cell_box opr_cells_along(const opr_field *field, const opr_path *path, float from,
                                        float to)
{
    return opr_cells_between(field, opr_point_at(path, from), opr_point_at(path, to));
}

// True only if no cell of the box is at distance 0.
OPR_KERNEL bool opr_box_is_clear(const opr_field *field, const uint8_t *distances, opr_cell_box box)
{
    const int widest = opr_max_int(opr_max_int(box.more[0], box.more[1]), box.more[2]);
    const uint32_t middle =
        opr_cell_index(field, box.low[0] + (box.more[0] >> 1), box.low[1] + (box.more[1] >> 1),
                       box.low[2] + (box.more[2] >> 1));
    return 2 * distances[middle] > widest + 1;
}

// True only if nothing in the box is visible. Exact up to two cells a side, as a span is.
OPR_KERNEL bool opr_box_is_empty(const opr_medium *medium, opr_cell_box box)
{
    if ((box.more[0] | box.more[1] | box.more[2]) > 1)
        return opr_box_is_clear(&medium->field, medium->to_visible, box);
    const uint32_t cell = opr_cell_index(&medium->field, box.low[0], box.low[1], box.low[2]);
    return !(medium->corners[cell] >> (box.more[0] + 2 * box.more[1] + 4 * box.more[2]) & 1);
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

#endif
