// What the renderer needs from a transfer function.
#ifndef OPR_CORE_TRANSFER_H
#define OPR_CORE_TRANSFER_H

#include <opalray/opalray.h>

uint64_t opr_transfer_serial(const opr_transfer *transfer);

// Both need at least one point. At a step, the later point wins.
double opr_opacity_at(const opr_opacity_point *points, size_t count, double value);
void opr_color_at(const opr_color_point *points, size_t count, double value, double rgb[3]);

#endif
