// Applies a channel's edits to its transfer function: its range, colour and control points.
#ifndef DOCUMENT_CHANNEL_STYLE_H
#define DOCUMENT_CHANNEL_STYLE_H

#include "document/settings.h"

// The values between which a function changes. They rise, even if it never does.
void transfer_span(const opr_transfer_params *property, double span[2]);

// A value's place in a span, from 0 to 1, and the reverse.
double span_share(const double span[2], bool logarithmic, double value);
double span_value(const double span[2], bool logarithmic, double share);

// `range` is NULL, or what to stretch the function over unless the channel has a range of its own.
opr_status style_channel(const channel_settings *styles, int channel, const double *range,
                         opr_transfer_params property, opr_transfer **out, opr_error *err);

#endif
