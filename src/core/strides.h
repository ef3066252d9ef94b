// Finds and copies the voxels of a volume that lies in memory, packed or not.
#ifndef OPR_CORE_STRIDES_H
#define OPR_CORE_STRIDES_H

#include <opalray/volume.h>

opr_status opr_check_strides(const opr_volume_params *header, opr_error *err);

// In bytes, with the defaults filled in.
void opr_strides_of(const opr_volume_params *header, int64_t strides[5]);

// Whether the voxels of one channel and frame follow each other without gaps, x fastest.
bool opr_is_packed(const opr_volume_params *header);

// Of the region's first voxel.
const char *opr_address_of(const opr_volume_params *header, const opr_region *region);

// These copy a region, or every channel and frame, to packed memory.
void opr_gather_region(const opr_volume_params *header, const opr_region *region, void *out);
void opr_gather_all(const opr_volume_params *header, void *out);

#endif
