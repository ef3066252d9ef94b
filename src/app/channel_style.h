// What the options about single channels do to a look: --channel-range, --channel-color,
// --opacity-point and --color-point. Each of their rows starts with the channel's number.
#ifndef APP_CHANNEL_STYLE_H
#define APP_CHANNEL_STYLE_H

#include "app/settings.h"

// An RGB volume counts as its channel 0.
static inline int channel_number(int channel)
{
    return channel < 0 ? 0 : channel;
}

// The numbers after the channel's in its last row, or NULL.
const double *channel_row(const number_rows *rows, int channel);
void channel_rows_remove(number_rows *rows, int channel);
// False if there is no room.
bool channel_row_add(number_rows *rows, int channel, const double *numbers, int count);

// The values between which a function changes. They rise, even if it never does.
void look_span(const opr_transfer_params *look, double span[2]);

// A value's place in a span, from 0 to 1, and the reverse.
double span_share(const double span[2], bool logarithmic, double value);
double span_value(const double span[2], bool logarithmic, double share);

opr_status style_channel(const channel_settings *styles, int channel, opr_transfer_params look,
                         opr_transfer **out, opr_error *err);

#endif
