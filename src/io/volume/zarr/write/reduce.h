// Makes the voxels of a coarser level from cells of up to 2 x 2 x 2 in the one before.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_REDUCE_H
#define OPR_IO_VOLUME_ZARR_WRITE_REDUCE_H

#include "io/volume/zarr/write/plan.h"

typedef struct opr_zarr_reduction {
    opr_type type;
    bool are_labels;
    double missing[2]; // stored values, ends included; the first is the greater if there are none
    int64_t factor[3]; // 1 or 2
} opr_zarr_reduction;

// Each voxel becomes the mean of its cell's valid voxels, or for labels the most frequent of them.
// A cell without any stays missing. `size` is that of `from`, and at most two chunks along x.
void opr_zarr_reduce(const opr_zarr_reduction *rule, const void *from, const int64_t size[3],
                     void *to);

#endif
