// The zarr.json of each level's array, and of the image's group.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_METADATA_H
#define OPR_IO_VOLUME_ZARR_WRITE_METADATA_H

#include "io/volume/zarr/write/draft.h"
#include "io/volume/zarr/write/survey.h"

// Whether JSON can state this voxel as a fill value, so that every reader gets the same bits.
bool opr_zarr_can_fill_with(opr_type type, const void *voxel);

opr_status opr_zarr_write_array(const opr_zarr_draft *draft, const opr_zarr_plan *plan, int level,
                                opr_error *err);
opr_status opr_zarr_write_group(const opr_zarr_draft *draft, const opr_zarr_survey *survey,
                                opr_error *err);

#endif
