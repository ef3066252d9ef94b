// Affine maps, as column-major 4x4 matrices whose last row is 0 0 0 1.
#ifndef OPR_IO_AFFINE_H
#define OPR_IO_AFFINE_H

#include "io/support.h"

typedef struct opr_affine {
    double m[16];
} opr_affine;

#define OPR_IDENTITY ((opr_affine){{[0] = 1, [5] = 1, [10] = 1, [15] = 1}})

// The map that applies `b` and then `a`.
opr_affine opr_affine_multiply(opr_affine a, opr_affine b);
opr_affine opr_affine_scaling(const double factors[3]);

// The quaternion is x, y, z, w, of any length but 0.
opr_affine opr_affine_rotation(const double quaternion[4]);

// `out` must not overlap `point`.
void opr_affine_apply(const opr_affine *map, const double point[3], double out[3]);
double opr_affine_determinant(const opr_affine *map);

// Fails with `status` unless the matrix is finite, affine and invertible.
opr_status opr_affine_check(const opr_affine *map, opr_status status, opr_error *err);
opr_affine opr_affine_invert(const opr_affine *map);

#endif
