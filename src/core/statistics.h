// Histograms of a grid, for callers that need more than one.
#ifndef OPR_CORE_STATISTICS_H
#define OPR_CORE_STATISTICS_H

#include "core/scan.h"

// How often each value occurs in a grid of integers. One pass over the voxels then serves any
// number of histograms.
typedef struct opr_tally {
    opr_scan source;
    uint64_t *counts; // by a voxel's bits; if NULL, each histogram reads the voxels
} opr_tally;

// Cannot fail: floats, small grids and a lack of memory just leave `counts` NULL. The source's grid
// must outlast the tally.
opr_tally opr_tally_create(opr_scan source);
void opr_tally_release(opr_tally *tally);

// As opr_volume_histogram().
opr_status opr_tally_histogram(const opr_tally *tally, double low, double high, uint64_t *counts,
                               size_t bins, opr_error *err);

#endif
