// 4x4 matrices in double precision, column-major as in OpenGL. Scenes are set up in doubles so that
// micrometre voxels a metre from the origin still land in the right place.
#ifndef OPR_BASE_MATRIX_H
#define OPR_BASE_MATRIX_H

#include "base/bounds.h"

#include <stdbool.h>

typedef struct opr_matrix {
    double m[16];
} opr_matrix;

#define OPR_IDENTITY ((opr_matrix){{[0] = 1, [5] = 1, [10] = 1, [15] = 1}})

opr_matrix opr_matrix_of(const double m[16]);
opr_matrix opr_matrix_of_floats(const float m[16]);
opr_matrix opr_matrix_scaling(const double factors[3]);

// The quaternion is x, y, z, w, of any length but 0.
opr_matrix opr_matrix_rotation(const double quaternion[4]);

// The map that applies `b` and then `a`.
opr_matrix opr_matrix_multiply(opr_matrix a, opr_matrix b);

// The first is false for a matrix that is singular or not finite. The second is for one that is
// known to be neither.
bool opr_matrix_invert(opr_matrix matrix, opr_matrix *out);
opr_matrix opr_matrix_inverse(opr_matrix matrix);

// To homogeneous coordinates. Here and below, `out` must not overlap the input.
void opr_matrix_apply(const opr_matrix *matrix, const double v[4], double out[4]);

// These are for an affine matrix, whose last row is 0 0 0 1. The box is the least that holds the
// mapped one.
void opr_matrix_map_point(const opr_matrix *matrix, const double p[3], double out[3]);
void opr_matrix_map_direction(const opr_matrix *matrix, const double v[3], double out[3]);
bounds opr_matrix_map_bounds(const opr_matrix *matrix, bounds box);
double opr_matrix_determinant(const opr_matrix *matrix);

// Whether it only moves, turns, mirrors and scales evenly, to the precision of floats.
bool opr_matrix_keeps_angles(const opr_matrix *matrix);

#endif
