// What OME-TIFF and OME-Zarr have in common: several images, spread over files that metadata name.
#ifndef OPR_IO_VOLUME_OME_H
#define OPR_IO_VOLUME_OME_H

#include "io/common/input.h"

// Takes the index in `series`, or without one keeps the `*index` given and notes the choice.
opr_status opr_ome_choose(const opr_input *input, const char *series, size_t count, size_t *index,
                          opr_error *err);

// Fails for a path that is absolute or climbs out of its folder.
opr_status opr_ome_check_path(const char *path, opr_error *err);

#endif
