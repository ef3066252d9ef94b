// Gives the axes of an n-dimensional array their meanings.
#ifndef OPR_IO_VOLUME_AXES_H
#define OPR_IO_VOLUME_AXES_H

#include "io/volume/header.h"

// A reader gives x, y and z in that order, fastest first. So an array's spatial axes are read under
// those names whatever they are, and then renamed.
typedef struct opr_axis_plan {
    char axes[6];     // the array's, out of "tczyx"
    char read_as[6];  // the same for the reader
    char renamed[4];  // what its x, y and z become
    int64_t shape[5]; // for opr_header_set_shape()
} opr_axis_plan;

// For 2 to 5 axes without names, by the conventions of scikit-image and OME.
const char *opr_guess_axes(int count, const int64_t *shape);

// `axes` has a letter for each entry of `shape`. The last varies fastest, unless `is_fortran`.
opr_axis_plan opr_plan_axes(const char *axes, const int64_t *shape, bool is_fortran);

// For a header that has its reader.
opr_status opr_finish_axes(const opr_axis_plan *plan, const opr_progress *progress,
                           opr_volume_params *header, opr_error *err);

// Takes the caller's letters, or else notes a guess that could be wrong.
opr_status opr_choose_axes(const opr_input *input, const opr_open_params *params, const char **axes,
                           bool is_guess, opr_volume_params *header, opr_error *err);

#endif
