#include "io/affine.h"

#include <math.h>

opr_affine opr_affine_multiply(opr_affine a, opr_affine b)
{
    opr_affine product = {{0}};
    for (int i = 0; i < 16; i++)
        for (int k = 0; k < 4; k++)
            product.m[i] += a.m[4 * k + i % 4] * b.m[i / 4 * 4 + k];
    return product;
}

opr_affine opr_affine_scaling(const double factors[3])
{
    return (opr_affine){{[0] = factors[0], [5] = factors[1], [10] = factors[2], [15] = 1}};
}

opr_affine opr_affine_rotation(const double quaternion[4])
{
    const double *q = quaternion;
    const double s = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    opr_affine turn = OPR_IDENTITY;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        turn.m[4 * i + i] = 1 - s * (q[j] * q[j] + q[k] * q[k]);
        turn.m[4 * i + j] = s * (q[i] * q[j] + q[k] * q[3]);
        turn.m[4 * j + i] = s * (q[i] * q[j] - q[k] * q[3]);
    }
    return turn;
}

void opr_affine_apply(const opr_affine *map, const double point[3], double out[3])
{
    const double *m = map->m;
    for (int i = 0; i < 3; i++)
        out[i] = m[i] * point[0] + m[4 + i] * point[1] + m[8 + i] * point[2] + m[12 + i];
}

static double cofactor(const double *m, int row, int column)
{
    const int r = (row + 1) % 3, s = (row + 2) % 3, c = (column + 1) % 3, d = (column + 2) % 3;
    return m[4 * c + r] * m[4 * d + s] - m[4 * d + r] * m[4 * c + s];
}

double opr_affine_determinant(const opr_affine *map)
{
    const double *m = map->m;
    return m[0] * cofactor(m, 0, 0) + m[1] * cofactor(m, 1, 0) + m[2] * cofactor(m, 2, 0);
}

opr_status opr_affine_check(const opr_affine *map, opr_status status, opr_error *err)
{
    const double *m = map->m;
    for (int i = 0; i < 16; i++)
        if (!(fabs(m[i]) < 1e30))
            return OPR_FAIL(err, status, "the transform has a number that is not finite; fix it");
    // A matrix that was inverted numerically may be a rounding error away.
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-6)
        return OPR_FAIL(err, status,
                        "the transform's last row is not 0 0 0 1; if the translation is there, "
                        "transpose the matrix");
    double lengths = 1;
    for (int column = 0; column < 12; column += 4)
        lengths *= hypot(hypot(m[column], m[column + 1]), m[column + 2]);
    if (!(fabs(opr_affine_determinant(map)) > 1e-12 * lengths))
        return OPR_FAIL(err, status, "the transform flattens space; give an invertible one");
    return OPR_OK;
}

opr_affine opr_affine_invert(const opr_affine *map)
{
    const double determinant = opr_affine_determinant(map);
    opr_affine inverse = OPR_IDENTITY;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            inverse.m[4 * j + i] = cofactor(map->m, j, i) / determinant;
            inverse.m[12 + i] -= inverse.m[4 * j + i] * map->m[12 + j];
        }
    return inverse;
}
