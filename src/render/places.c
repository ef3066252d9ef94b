#include "render/places.h"

#include "core/matrix.h"

#include <math.h>
#include <string.h>

opr_box opr_empty_box(void)
{
    return (opr_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

void opr_add_volume_to_box(const opr_volume *volume, opr_box *box)
{
    double low[3], high[3];
    opr_volume_bounds(volume, low, high);
    for (int axis = 0; axis < 3; axis++) {
        box->low_mm[axis] = fmin(box->low_mm[axis], low[axis]);
        box->high_mm[axis] = fmax(box->high_mm[axis], high[axis]);
    }
}

double opr_least_spacing(const opr_volume *volume)
{
    const double *spacing = opr_volume_header(volume)->spacing_mm;
    return fmin(fmin(spacing[0], spacing[1]), spacing[2]);
}

void opr_grid_space(const opr_volume *volume, double to_world[16])
{
    const double *m = opr_volume_header(volume)->index_to_lps;
    memcpy(to_world, m, 12 * sizeof *m);
    opr_matrix_apply(m, (double[]){-0.5, -0.5, -0.5, 1}, to_world + 12);
}

void opr_aligned_space(const double origin_mm[3], double unit_mm, double to_world[16])
{
    memset(to_world, 0, 16 * sizeof *to_world);
    for (int axis = 0; axis < 3; axis++) {
        to_world[5 * axis] = unit_mm;
        to_world[12 + axis] = origin_mm[axis];
    }
    to_world[15] = 1;
}

opr_affine opr_affine_of(const double m[16])
{
    opr_affine map = {.shift = {(float)m[12], (float)m[13], (float)m[14]}};
    for (int row = 0; row < 3; row++)
        map.rows[row] = (opr_vec3){(float)m[row], (float)m[4 + row], (float)m[8 + row]};
    return map;
}

opr_affine opr_affine_between(const double from_to_world[16], const double to_to_world[16])
{
    double from_world[16] = {0}, product[16];
    opr_matrix_invert(to_to_world, from_world);
    opr_matrix_multiply(from_world, from_to_world, product);
    return opr_affine_of(product);
}
