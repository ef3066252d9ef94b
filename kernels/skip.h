// Empty-space skipping. It passes over only samples whose opacity is exactly zero, so it changes
// no pixel.
#ifndef OPR_KERNELS_SKIP_H
#define OPR_KERNELS_SKIP_H

#include "kernels/cells.h"
#include "kernels/ray.h"

// The t at which a path, along one axis, leaves the cells within `distance` - 1 of `cell`.
OPR_KERNEL float opr_leave_cells(float origin, float per_step, int cell, int distance)
{
    // Stopping a little short absorbs the rounding of positions.
    const float reach = (float)(distance * OPR_CELL_VOXELS) - OPR_CELL_VOXELS / 2.0F - 0.0625F;
    const float centre = (float)(cell * OPR_CELL_VOXELS) + OPR_CELL_VOXELS / 2.0F;
    return (centre - origin) * per_step + reach * fabsf(per_step);
}

// The first segment from `k` on whose sample could be visible, or else `end`.
OPR_KERNEL int opr_skip_empty(const opr_medium *medium, const opr_path *path, int k, int end)
{
    if (!medium->distances)
        return k;
    while (k < end) {
        const opr_vec3 p = opr_inside(&medium->field, opr_point_at(path, opr_middle_of(k)));
        const int x = (int)(p.x * (1.0F / OPR_CELL_VOXELS));
        const int y = (int)(p.y * (1.0F / OPR_CELL_VOXELS));
        const int z = (int)(p.z * (1.0F / OPR_CELL_VOXELS));
        const int distance = medium->distances[opr_cell_index(&medium->field, x, y, z)];
        if (distance == 0)
            break;
        const float tx = opr_leave_cells(path->origin.x, path->per_step.x, x, distance);
        const float ty = opr_leave_cells(path->origin.y, path->per_step.y, y, distance);
        const float tz = opr_leave_cells(path->origin.z, path->per_step.z, z, distance);
        const float next = opr_min(opr_min(tx, ty), tz) + 0.5F;
        k = (int)opr_floor(opr_clamp(next, (float)(k + 1), (float)end));
    }
    return k;
}

#endif
