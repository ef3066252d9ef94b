// What a transfer function needs to know about the volume that it is fitted to.
#ifndef OPR_IO_TRANSFER_FIT_H
#define OPR_IO_TRANSFER_FIT_H

#include "io/common/support.h"

typedef struct opr_span {
    double low, high;
} opr_span;

static inline bool opr_spans_overlap(opr_span a, opr_span b)
{
    return a.low < b.high && b.low < a.high;
}

// The value at `t`, from 0 to 1. It is exact at both ends, and never falls as `t` rises.
static inline double opr_span_at(opr_span span, double t)
{
    const double value = span.low + t * (span.high - span.low);
    return t >= 1 || value > span.high ? span.high : value;
}

// Fails for NULL, with a message for the user. So do the next two.
opr_status opr_fit_check(const opr_volume *volume, opr_error *err);

// The values of a channel, in the first, the middle and the last frame. Where all are equal, the
// span is widened upwards.
opr_status opr_fit_range(const opr_volume *volume, int channel, opr_span *out, opr_error *err);

// The same, without the brightest few values.
opr_status opr_fit_window(const opr_volume *volume, int channel, opr_span *out, opr_error *err);

// ParaView's opacity unit: the diagonal between voxel centres over the cube root of the cell count.
double opr_fit_cell_mm(const opr_volume *volume);

#endif
