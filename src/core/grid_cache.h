// The grids that a volume keeps: the last time point of each channel, and one that was read ahead.
#ifndef OPR_CORE_GRID_CACHE_H
#define OPR_CORE_GRID_CACHE_H

#include "core/scan.h"

// Reads a grid, or reuses the channel's last one. That of a streamed volume is its overview, which
// has the range of the whole, and that of a pyramid with a summary is the summary's. Release it
// with opr_grid_release().
opr_status opr_volume_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                           opr_error *err);

// The same, but the grid may lie in device memory.
opr_status opr_volume_grid_anywhere(const opr_volume *volume, int channel, int frame,
                                    opr_grid **out, opr_error *err);

// The same, in host memory and with its min-max grid and transects.
opr_status opr_volume_grid_with_minmax(const opr_volume *volume, int channel, int frame,
                                       opr_grid **out, opr_error *err);

// Every so many voxels of that grid, by a stride that is a multiple of the volume's coarseness.
// With a stride of 1, a streamed volume is read whole.
opr_status opr_volume_coarse_grid(const opr_volume *volume, int channel, int frame, int stride,
                                  opr_grid **out, opr_error *err);

// Copies a box of a grid, with the type, scale and range of the whole.
opr_status opr_grid_copy_box(const opr_grid *from, const opr_grid_region *box, opr_grid **out,
                             opr_error *err);

// Ends its background reads, and drops all that it has read.
void opr_volume_forget_grids(opr_volume *volume);

#endif
