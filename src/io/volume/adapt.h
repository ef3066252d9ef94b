// Adapters that wrap another reader, for layouts that a payload cannot describe. Each takes a
// header that already has a reader, and replaces that reader.
#ifndef OPR_IO_VOLUME_ADAPT_H
#define OPR_IO_VOLUME_ADAPT_H

#include "io/volume/header.h"

// From half floats, read as OPR_U16, to OPR_F32.
opr_status opr_adapt_halves(opr_volume_params *header, opr_error *err);

// From bytes that hold two voxels each, the low bits first, to rows of `width` bytes.
opr_status opr_adapt_nibbles(opr_volume_params *header, int64_t width, opr_error *err);

// Exchanges x and z.
opr_status opr_adapt_transposed(opr_volume_params *header, const opr_progress *progress,
                                opr_error *err);

#endif
