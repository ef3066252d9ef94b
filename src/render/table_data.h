// A transfer function, tabulated for one grid and one step.
#ifndef OPR_RENDER_TABLE_DATA_H
#define OPR_RENDER_TABLE_DATA_H

#include "core/grid.h"
#include "kernels/params.h"

typedef struct opr_table_data {
    _Alignas(16) opr_sums sums[OPR_TABLE_SIZE + 1]; // filled only for pre-integration
    opr_rgba entries[OPR_TABLE_ENTRIES];
    float opacities[OPR_TABLE_ENTRIES]; // per unit
    float by_gradient[OPR_GRADIENT_TABLE_SIZE];
    uint16_t visible_before[OPR_TABLE_SIZE + 1], dense_before[OPR_TABLE_SIZE + 1];

    double origin, scale; // entry 1 + (x - origin) x scale, for a voxel or log2 of its data value
    double faint;         // the opacity per unit up to which a medium counts as faint
    double gradient_gain; // on the gradients of the grid, for this function

    // Without `origin`, `scale` and the pointers, which depend on the device.
    opr_transfer_table for_kernels;
    unsigned features;
    bool is_linear;
} opr_table_data;

// From display values, which for linear light are taken as sRGB. Alpha is 0.
opr_rgba opr_table_color(const double rgb[3], bool is_linear);

// Tabulates all that does not depend on the step. The skip maps need no more.
void opr_table_take(const opr_transfer_params *transfer, const opr_grid *grid, bool is_linear,
                    opr_table_data *table);

// Whether any voxel in a range may count.
bool opr_table_may_show(const opr_table_data *table, const opr_grid *grid, const double voxels[2]);

// How a function is best sampled on some voxels; see stepping.h.
typedef struct opr_stepping {
    double step_voxels;
    float occluded_transmittance;
    bool preintegrates;
} opr_stepping;

// Completes the table. The step may be shorter than `stepping` asks for.
void opr_table_set_step(const opr_transfer_params *transfer, const opr_stepping *stepping,
                        double step_mm, opr_table_data *table);

#endif
