// A min-max grid: the range of the voxels in each box of a coarse grid, so that a brick can be
// found empty without reading it.
#ifndef OPR_CORE_MINMAX_H
#define OPR_CORE_MINMAX_H

#include "core/scan.h"

// It lies in one allocation, which its grid owns.
typedef struct opr_minmax {
    int side, boxes[3]; // voxels a side of each box, and their number along each axis
    uint64_t *tally;    // see tally.h; for streamed integers only
    float ranges[][2];  // of each box's finite voxels; without any, the low end is the higher
} opr_minmax;

// For a volume of this size. Slabs are then added one by one, and a team shares what it has found.
opr_status opr_minmax_create(const int size[3], bool tallies, opr_minmax **out, opr_error *err);
void opr_minmax_add(opr_minmax *self, const opr_grid *slab, int y0, int z0);
opr_status opr_minmax_share(opr_minmax *self, const opr_team *team, opr_error *err);

// All of that, for a grid that holds all its voxels.
opr_status opr_minmax_attach(opr_grid *grid, opr_error *err);

// Holds the finite voxels of a region, and some around it.
void opr_minmax_range(const opr_minmax *self, const opr_grid_region *box, double range[2]);

#endif
