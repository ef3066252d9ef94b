// Reads one brick into host memory, with its apron and the ranges of its cells.
#ifndef OPR_RENDER_OUTOFCORE_BRICK_H
#define OPR_RENDER_OUTOFCORE_BRICK_H

#include "core/labels.h"
#include "core/parts.h"
#include "kernels/types.h"

typedef struct opr_brick_order {
    opr_part_source source;
    int first[3], bits; // the page's first voxel, and its side
    bool is_labels;
    opr_grid *held;           // to copy it from, where the volume holds all its voxels
    opr_value_ranges assumed; // otherwise it is converted for these
} opr_brick_order;

typedef struct opr_brick {
    opr_brick_order order;
    opr_error failure; // its status is OPR_OK if there was none

    // It does not lie within the assumed ranges, and has nothing but these, its own.
    bool exceeds;
    opr_value_ranges found;

    double range[2]; // of all valid voxels that a sample in the page can depend on
    bool is_uniform; // they are equal, and none is missing

    // NULL if it is uniform or has no valid voxel. Labels are indices into its own list.
    void *voxels;
    opr_range *cells;
    opr_label_list labels;
} opr_brick;

// The voxels that are read for it.
opr_grid_region opr_brick_region(const opr_volume *volume, const opr_brick_order *order);

// Fills in all but the order.
void opr_brick_read(const opr_volume *volume, opr_brick *self);
void opr_brick_release(opr_brick *self);

#endif
