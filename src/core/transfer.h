// What the renderer needs from a transfer function.
#ifndef OPR_CORE_TRANSFER_H
#define OPR_CORE_TRANSFER_H

#include <opalray/opalray.h>

uint64_t opr_transfer_serial(const opr_transfer *transfer);

// The function has its defaults filled in. At a step, the later point wins.
double opr_opacity_at(const opr_transfer_params *transfer, double value);
void opr_color_at(const opr_transfer_params *transfer, double value, double rgb[3]);
double opr_gradient_opacity_at(const opr_transfer_params *transfer, double steepness);

// Whether the solid of this isosurface lies below its value.
static inline bool opr_holds_lower_values(const opr_transfer_params *transfer, size_t surface)
{
    return transfer->iso_background &&
           transfer->isosurfaces[surface].value < *transfer->iso_background;
}

#endif
