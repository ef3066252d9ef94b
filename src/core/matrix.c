#include "core/matrix.h"

#include <math.h>

void opr_matrix_apply(const double m[16], const double v[4], double out[4])
{
    for (int row = 0; row < 4; row++)
        out[row] = m[row] * v[0] + m[4 + row] * v[1] + m[8 + row] * v[2] + m[12 + row] * v[3];
}

void opr_matrix_multiply(const double a[16], const double b[16], double out[16])
{
    for (int column = 0; column < 4; column++)
        opr_matrix_apply(a, &b[4 * column], &out[4 * column]);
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

bool opr_matrix_invert(const double m[16], double out[16])
{
    double rows[4][8] = {{0}};
    for (int i = 0; i < 16; i++)
        rows[i % 4][i / 4] = m[i];
    for (int i = 0; i < 4; i++)
        rows[i][4 + i] = 1;
    for (int column = 0; column < 4; column++)
        if (!eliminate(rows, column))
            return false;
    for (int i = 0; i < 16; i++) {
        out[i] = rows[i % 4][4 + i / 4];
        if (!isfinite(out[i]))
            return false;
    }
    return true;
}
