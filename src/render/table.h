// A transfer function, tabulated for one grid and one step.
#ifndef OPR_RENDER_TABLE_H
#define OPR_RENDER_TABLE_H

#include "core/grid.h"
#include "kernels/types.h"

typedef struct opr_table {
    opr_rgba entries[OPR_TABLE_ENTRIES];
    float opacity[OPR_TABLE_ENTRIES];
    float by_gradient[OPR_GRADIENT_TABLE_SIZE];
    uint16_t visible_before[OPR_TABLE_SIZE + 1];

    double origin, scale; // entry 1 + (voxel - origin) x scale
    opr_look look;        // without `origin`, `scale` and the pointers, which depend on the device
    unsigned variant;
} opr_table;

void opr_table_build(const opr_transfer_params *transfer, const opr_grid *grid, double step_mm,
                     opr_table *table);

#endif
