// Maps between the spaces that kernels/types.h defines, found in double precision.
#ifndef OPR_RENDER_TRANSFORMS_H
#define OPR_RENDER_TRANSFORMS_H

#include "base/matrix.h"
#include "base/vector.h"
#include "kernels/params.h"

void opr_add_volume_to_bounds(const opr_volume *volume, bounds *box);

double opr_least_spacing(const opr_volume *volume);
double opr_mean_spacing(const opr_volume *volume);

// These give the matrix from a space to the world.
opr_matrix opr_grid_space(const opr_volume *volume);
opr_matrix opr_aligned_space(const double origin_mm[3], double unit_mm);

// From one space to another, each given by its matrix to the world.
opr_matrix opr_matrix_between(opr_matrix from, opr_matrix to);

// The top three rows, in the kernels' single precision.
opr_affine opr_affine_of(opr_matrix matrix);
opr_affine opr_affine_between(opr_matrix from, opr_matrix to);

#endif
