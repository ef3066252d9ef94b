// Counting how often each value occurs in a grid of integers, on all cores.
#ifndef OPR_CORE_TALLY_H
#define OPR_CORE_TALLY_H

#include "core/grid.h"

enum {
    OPR_TALLY_VALUES = 1 << 16, // that 16 bits can hold
    OPR_LEAST_SHARE = 1 << 18,  // voxels that are worth a thread and a table
};

// Adds to `counts`, which are indexed by a voxel's bits. False for want of memory.
bool opr_tally_add(const opr_grid *grid, uint64_t *counts);

// Into how many shares to cut a pass, each small enough for 32-bit counts, and where one starts.
size_t opr_count_shares(const opr_grid *grid);
size_t opr_share_start(const opr_grid *grid, size_t share, size_t shares);

#endif
