// Completes a header where its file is silent, and corrects it as the caller asks.
#ifndef OPR_IO_VOLUME_CORRECT_H
#define OPR_IO_VOLUME_CORRECT_H

#include "io/volume/header.h"

// Renames the file's axes to `params->axes`.
opr_status opr_correct_axes(opr_volume_params *header, const opr_open_params *params,
                            opr_error *err);

// The spacing, the unit and the rule for missing values.
void opr_correct_header(opr_volume_params *header, const opr_open_params *params);

#endif
