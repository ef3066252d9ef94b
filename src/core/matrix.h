// Column-major 4x4 matrices in double precision. Rays are set up in doubles so that micrometre
// voxels a metre from the origin still land in the right place; cglm has floats only.
#ifndef OPR_CORE_MATRIX_H
#define OPR_CORE_MATRIX_H

#include <stdbool.h>

// `out` must not overlap the inputs.
void opr_matrix_multiply(const double a[16], const double b[16], double out[16]);
void opr_matrix_apply(const double m[16], const double v[4], double out[4]);

// False for a matrix that is singular or not finite.
bool opr_matrix_invert(const double m[16], double out[16]);

#endif
