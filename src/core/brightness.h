// The brightness of an RGB volume, which its transfer function takes as the value.
#ifndef OPR_CORE_BRIGHTNESS_H
#define OPR_CORE_BRIGHTNESS_H

#include "core/grid.h"

// The greatest of three channels of one volume.
opr_volume_params opr_header_of_brightness(const opr_volume_params *header);
opr_status opr_grid_of_brightness(const opr_volume_params *header, const opr_grid *const colors[3],
                                  opr_grid **out, opr_error *err);

#endif
