// What the renderer needs from a transfer function.
#ifndef OPR_CORE_TRANSFER_H
#define OPR_CORE_TRANSFER_H

#include <opalray/opalray.h>

uint64_t opr_transfer_serial(const opr_transfer *transfer);

// The function has its defaults filled in. At a step, the later point wins.
double opr_opacity_at(const opr_transfer_params *transfer, double value);
void opr_color_at(const opr_transfer_params *transfer, double value, double rgb[3]);
double opr_gradient_opacity_at(const opr_transfer_params *transfer, double steepness);

#endif
