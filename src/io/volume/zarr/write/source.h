// Gives the writer the chunks of level 0, while reading the volume in the order that suits it.
//
// A slab of whole slices is held in memory if it fits. Otherwise a volume with random access is
// read box by box, and any other is copied a slab at a time to a scratch file and read from there.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_SOURCE_H
#define OPR_IO_VOLUME_ZARR_WRITE_SOURCE_H

#include "io/volume/zarr/write/draft.h"
#include "io/volume/zarr/write/plan.h"

typedef struct opr_zarr_source {
    const opr_volume *volume;
    const opr_zarr_plan *plan;
    const opr_progress *waiting; // is asked whether to go on, during long copies

    char *voxels;
    size_t capacity; // in voxels
    opr_region held; // empty at first
    int64_t depth;   // of the slabs that are held; 0 if boxes are

    opr_draft scratch; // without a name if none is needed
    opr_region copied; // to the scratch file
} opr_zarr_source;

// Close it even on failure.
opr_status opr_zarr_source_open(opr_zarr_source *self, const opr_volume *volume,
                                const opr_zarr_plan *plan, const opr_zarr_draft *draft,
                                const opr_progress *waiting, opr_error *err);
void opr_zarr_source_close(opr_zarr_source *self);

// Gets a box ready, which is one chunk deep and has at most a batch of them.
opr_status opr_zarr_source_hold(opr_zarr_source *self, const opr_region *box, opr_error *err);

// Copies out a part of that box. Calls may overlap.
void opr_zarr_source_copy(const opr_zarr_source *self, const opr_region *part, void *voxels);

#endif
