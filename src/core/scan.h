// Regions of a volume, and passes over all its voxels, even where it is too large to hold.
#ifndef OPR_CORE_SCAN_H
#define OPR_CORE_SCAN_H

#include "core/volume.h"

// A box of voxels, or with a `stride` above 1 a subsampling of the whole volume.
typedef struct opr_grid_region {
    int origin[3], size[3];
    int stride;
} opr_grid_region;

opr_grid_region opr_whole_region(const opr_volume *volume, int stride);

static inline size_t opr_region_voxels(const opr_grid_region *region)
{
    return (size_t)region->size[0] * (size_t)region->size[1] * (size_t)region->size[2];
}

static inline opr_region opr_region_of(const opr_grid_region *box, int channel, int frame,
                                       int level)
{
    const int *origin = box->origin, *size = box->size;
    return (opr_region){
        {origin[0], origin[1], origin[2]}, {size[0], size[1], size[2]}, channel, frame, level};
}

// The voxel along an axis that one of a coarser level takes its value from.
static inline int opr_coarse_source(int index, int stride, int size)
{
    const int middle = index * stride + stride / 2;
    return middle < size ? middle : size - 1;
}

// The stride of the overview that a streamed volume keeps, and 1 for any other.
int opr_volume_coarseness(const opr_volume *volume);

// `slab` has whole rows, and follows on from the last without a gap. It starts at this y and z.
typedef opr_status opr_visit_fn(void *user, const opr_grid *slab, int y, int z, opr_error *err);

typedef struct opr_scan {
    const opr_volume *volume;
    int channel, frame;
    const opr_grid *kept; // what opr_volume_grid() gives; if NULL, slabs stay as they are stored
    bool alone;           // take all of it, and not only this member's share of a team's

    // For opr_scan_read_stored(). The default is opr_volume_read().
    int level;
    opr_status (*read)(const opr_volume *, const opr_region *, void *, opr_error *);
} opr_scan;

// Reads a box, unconverted. `missing` is as in opr_grid_derive().
opr_status opr_scan_read_stored(const opr_scan *from, const double *missing,
                                const opr_grid_region *region, opr_grid **out, opr_error *err);

// The same, converted as `kept` is.
opr_status opr_scan_read(const opr_scan *from, const opr_grid_region *region, opr_grid **out,
                         opr_error *err);

// Visits every voxel. A volume that is held whole is one slab.
opr_status opr_scan_run(const opr_scan *scan, opr_visit_fn *visit, void *user, opr_error *err);

#endif
