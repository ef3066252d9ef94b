// The kernels, run on every core of the CPU.
#ifndef OPR_KERNELS_CPU_KERNELS_H
#define OPR_KERNELS_CPU_KERNELS_H

#include "kernels/types.h"

void opr_cpu_find_ranges(const opr_field *field, opr_type type, opr_range *ranges);
void opr_cpu_find_distances(const opr_medium *medium, const opr_cell_maps *maps);

// Returns false if the scene's `cancel` callback stopped it.
bool opr_cpu_march(const opr_frame *frame, unsigned variant, const opr_scene *scene,
                   uint64_t *samples);

void opr_cpu_convolve(const opr_filter_pass *pass);

#endif
