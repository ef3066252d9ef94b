// Opens a volume: its format's reader fills in a header, and the caller's parameters correct that.
#ifndef OPR_IO_VOLUME_OPEN_H
#define OPR_IO_VOLUME_OPEN_H

#include "io/common/input.h"

// As an opr_open_fn of whichever format the input has, with `params->axes` applied.
opr_status opr_read_header(const opr_input *input, const opr_open_params *params,
                           opr_volume_params *header, opr_error *err);

// Copies and checks the caller's, which may be NULL.
opr_status opr_take_open_params(const opr_open_params *theirs, opr_open_params *params,
                                opr_error *err);

#endif
