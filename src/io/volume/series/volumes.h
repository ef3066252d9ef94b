// A time series with a volume file for each time point, and perhaps for each channel.
#ifndef OPR_IO_VOLUME_SERIES_VOLUMES_H
#define OPR_IO_VOLUME_SERIES_VOLUMES_H

#include "io/volume/series/grid.h"

// These take over the files, even on failure. The first arranges sorted files by their names.
opr_status opr_series_open_files(const opr_input *input, const opr_open_params *params,
                                 opr_paths *files, opr_volume_params *header, opr_error *err);
opr_status opr_series_open_in_order(const opr_input *input, const opr_open_params *params,
                                    opr_paths *files, opr_volume_params *header, opr_error *err);

#endif
