// A grid's value between its voxels, on the host.
#ifndef OPR_CORE_INTERPOLATE_H
#define OPR_CORE_INTERPOLATE_H

#include "core/grid.h"

#include <math.h>

static inline double opr_voxel_at(const opr_grid *grid, const int index[3])
{
    const size_t row = (size_t)index[2] * (size_t)grid->size[1] + (size_t)index[1];
    return opr_load_number(grid->voxels, grid->type,
                           row * (size_t)grid->size[0] + (size_t)index[0]);
}

// `at` counts in the grid's voxels. A point is missing if its own voxel is; missing neighbours just
// have no weight.
static inline double opr_voxel_near(const opr_grid *grid, const double at[3], bool nearest)
{
    int low[3], own[3];
    double share[3];
    for (int axis = 0; axis < 3; axis++) {
        const double last = grid->size[axis] - 1;
        const double inside = at[axis] < 0 ? 0 : at[axis] > last ? last : at[axis];
        own[axis] = (int)(inside + 0.5);
        low[axis] = (int)inside;
        share[axis] = inside - low[axis];
    }
    if (grid->stored.has_missing && !isfinite(opr_voxel_at(grid, own)))
        return NAN;
    if (nearest)
        return opr_voxel_at(grid, own);
    double sum = 0, left_out = 0;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = low[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
        }
        const double voxel = weight > 0 ? opr_voxel_at(grid, index) : 0; // the index is then inside
        if (isfinite(voxel))
            sum += weight * voxel;
        else
            left_out += weight;
    }
    return sum / (1 - left_out);
}

#endif
