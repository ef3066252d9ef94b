// Transfer functions for a volume that lies over another: on slices, and through it in 3D.
//
// There a value shows once, and does not add up along a ray. So it keeps the colour that the legend
// gives it, and its opacity says little more than whether it shows at all.
#ifndef DOCUMENT_OVERLAY_H
#define DOCUMENT_OVERLAY_H

#include <opalray/transfer.h>

typedef struct overlay_style {
    bool has_edge;   // the user has set where it starts, so it starts at full strength
    double strength; // the greatest opacity
    opr_mode mode;   // a maximum projection leaves out the low side of a signed function, and a
                     // minimum one the high side
} overlay_style;

opr_status overlay_function(const opr_transfer *transfer, overlay_style style, opr_transfer **out,
                            opr_error *err);

// Whether it shows its lowest values and its highest.
bool function_shows_low(const opr_transfer_params *function);
bool function_shows_high(const opr_transfer_params *function);

// The same function, but clear between -`threshold` and `threshold`.
opr_status threshold_function(const opr_transfer *transfer, double threshold, opr_transfer **out,
                              opr_error *err);

#endif
