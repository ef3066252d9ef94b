// Adapters that wrap another reader, for layouts that a payload cannot describe. Each takes a
// header that already has a reader, and replaces that reader. Only that for half floats keeps the
// coarser levels of a pyramid.
#ifndef OPR_IO_VOLUME_ADAPT_H
#define OPR_IO_VOLUME_ADAPT_H

#include "io/volume/header.h"
#include "io/volume/series/grid.h"

// From half floats, read as OPR_U16, to OPR_F32.
opr_status opr_adapt_halves(opr_volume_params *header, opr_error *err);

// From bytes that hold two voxels each, the low bits first, to rows of `width` bytes.
opr_status opr_adapt_nibbles(opr_volume_params *header, int64_t width, opr_error *err);

// To floats that are looked up in a table, for OPR_U8 or OPR_U16. Takes the table over, even on
// failure.
opr_status opr_adapt_by_table(opr_volume_params *header, float *table, opr_error *err);

// To floats, with NaN in the planes that have no file. The inner reader may leave those unwritten.
// A plane may hold several channels.
opr_status opr_adapt_gaps(opr_volume_params *header, const opr_file_grid *grid, opr_error *err);

// To floats, with NaN for the stored values below `valid[0]` or above `valid[1]`.
opr_status opr_adapt_valid_range(opr_volume_params *header, const double valid[2], opr_error *err);

// To floats, with NaN where a mask is 0. The mask has bytes on the same grid, for every frame or
// for one. Takes its reader over, even on failure.
opr_status opr_adapt_mask(opr_volume_params *header, const opr_volume_params *mask, opr_error *err);

// Renames the axes: the one called from[i] becomes to[i]. Both have the same length, and their
// letters are out of "tczyx". The matrix stays as it is.
opr_status opr_adapt_axes(opr_volume_params *header, const char *from, const char *to,
                          const opr_progress *progress, opr_error *err);

#endif
