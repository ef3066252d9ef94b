#include "base/matrix.h"

#include "base/vector.h"

#include <string.h>

opr_matrix opr_matrix_of(const double m[16])
{
    opr_matrix made;
    memcpy(made.m, m, sizeof made.m);
    return made;
}

opr_matrix opr_matrix_of_floats(const float m[16])
{
    opr_matrix made;
    for (int i = 0; i < 16; i++)
        made.m[i] = m[i];
    return made;
}

opr_matrix opr_matrix_scaling(const double factors[3])
{
    return (opr_matrix){{[0] = factors[0], [5] = factors[1], [10] = factors[2], [15] = 1}};
}

opr_matrix opr_matrix_rotation(const double quaternion[4])
{
    const double *q = quaternion;
    const double s = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    opr_matrix turn = OPR_IDENTITY;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        turn.m[4 * i + i] = 1 - s * (q[j] * q[j] + q[k] * q[k]);
        turn.m[4 * i + j] = s * (q[i] * q[j] + q[k] * q[3]);
        turn.m[4 * j + i] = s * (q[i] * q[j] - q[k] * q[3]);
    }
    return turn;
}

void opr_matrix_apply(const opr_matrix *matrix, const double v[4], double out[4])
{
    const double *m = matrix->m;
    for (int row = 0; row < 4; row++)
        out[row] = m[row] * v[0] + m[4 + row] * v[1] + m[8 + row] * v[2] + m[12 + row] * v[3];
}

opr_matrix opr_matrix_multiply(opr_matrix a, opr_matrix b)
{
    opr_matrix product;
    for (int column = 0; column < 16; column += 4)
        opr_matrix_apply(&a, b.m + column, product.m + column);
    return product;
}

// One Gauss-Jordan step with partial pivoting on the rows of [matrix | identity].
static bool eliminate(double rows[4][8], int column)
{
    int pivot = column;
    for (int row = column + 1; row < 4; row++)
        if (fabs(rows[row][column]) > fabs(rows[pivot][column]))
            pivot = row;
    const double divisor = rows[pivot][column];
    if (divisor == 0 || !isfinite(divisor))
        return false;
    for (int i = 0; i < 8; i++) {
        const double scaled = rows[pivot][i] / divisor;
        rows[pivot][i] = rows[column][i];
        rows[column][i] = scaled;
    }
    for (int row = 0; row < 4; row++) {
        const double factor = row == column ? 0 : rows[row][column];
        for (int i = 0; i < 8; i++)
            rows[row][i] -= factor * rows[column][i];
    }
    return true;
}

bool opr_matrix_invert(opr_matrix matrix, opr_matrix *out)
{
    double rows[4][8] = {{0}};
    for (int i = 0; i < 16; i++)
        rows[i % 4][i / 4] = matrix.m[i];
    for (int i = 0; i < 4; i++)
        rows[i][4 + i] = 1;
    for (int column = 0; column < 4; column++)
        if (!eliminate(rows, column))
            return false;
    for (int i = 0; i < 16; i++) {
        out->m[i] = rows[i % 4][4 + i / 4];
        if (!isfinite(out->m[i]))
            return false;
    }
    return true;
}

opr_matrix opr_matrix_inverse(opr_matrix matrix)
{
    opr_matrix inverse = {{0}};
    opr_matrix_invert(matrix, &inverse);
    return inverse;
}

void opr_matrix_map_point(const opr_matrix *matrix, const double p[3], double out[3])
{
    const double *m = matrix->m;
    for (int i = 0; i < 3; i++)
        out[i] = m[i] * p[0] + m[4 + i] * p[1] + m[8 + i] * p[2] + m[12 + i];
}

void opr_matrix_map_direction(const opr_matrix *matrix, const double v[3], double out[3])
{
    const double *m = matrix->m;
    for (int row = 0; row < 3; row++)
        out[row] = m[row] * v[0] + m[4 + row] * v[1] + m[8 + row] * v[2];
}

bounds opr_matrix_map_bounds(const opr_matrix *matrix, bounds box)
{
    const double *m = matrix->m;
    bounds mapped;
    for (int row = 0; row < 3; row++) {
        mapped.low[row] = mapped.high[row] = m[12 + row];
        for (int axis = 0; axis < 3; axis++) {
            const double a = m[4 * axis + row] * box.low[axis];
            const double b = m[4 * axis + row] * box.high[axis];
            mapped.low[row] += fmin(a, b);
            mapped.high[row] += fmax(a, b);
        }
    }
    return mapped;
}

double opr_matrix_determinant(const opr_matrix *matrix)
{
    double normal[3];
    cross(matrix->m + 4, matrix->m + 8, normal);
    return dot(matrix->m, normal);
}

bool opr_matrix_keeps_angles(const opr_matrix *matrix)
{
    const double *m = matrix->m, squared = dot(m, m);
    double error = 0;
    for (int axis = 0; axis < 3; axis++)
        error += fabs(dot(m + 4 * axis, m + 4 * axis) - squared) +
                 fabs(dot(m + 4 * axis, m + 4 * ((axis + 1) % 3)));
    return error < 1e-4 * squared;
}
