// A volume's values at points of the world.
#include "core/matrix.h"
#include "core/volume.h"
#include "util/common.h"

#include <math.h>

static double voxel_at(const opr_grid *grid, const int index[3])
{
    const size_t row = (size_t)index[2] * (size_t)grid->size[1] + (size_t)index[1];
    double voxel = 0;
    opr_voxels_widen(grid->type, grid->voxels, row * (size_t)grid->size[0] + (size_t)index[0], 1,
                     &voxel);
    return voxel;
}

static double voxel_near(const opr_grid *grid, const double at[3], bool nearest)
{
    int low[3];
    double share[3];
    for (int axis = 0; axis < 3; axis++) {
        const double last = grid->size[axis] - 1;
        if (!(at[axis] >= -0.5 && at[axis] <= last + 0.5))
            return NAN;
        const double inside = at[axis] < 0 ? 0 : at[axis] > last ? last : at[axis];
        low[axis] = (int)(nearest ? inside + 0.5 : inside);
        share[axis] = inside - low[axis];
    }
    if (nearest)
        return voxel_at(grid, low);
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = low[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
        }
        if (weight > 0) // which also keeps the index inside
            sum += weight * voxel_at(grid, index);
    }
    return sum;
}

opr_status opr_volume_sample(const opr_volume *volume, int channel, int frame,
                             opr_sampling sampling, const double *points_lps, size_t count,
                             double *values, opr_error *err)
{
    if (count && (!points_lps || !values))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_sample: `points_lps` or `values` is NULL");
    if ((unsigned)sampling > OPR_SAMPLING_NEAREST)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_sample: the sampling must be linear or nearest");
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    double m[16];
    opr_matrix_invert(opr_volume_header(volume)->index_to_lps, m);
    for (size_t i = 0; i < count; i++) {
        const double *p = points_lps + 3 * i;
        double at[3];
        for (int row = 0; row < 3; row++)
            at[row] = m[row] * p[0] + m[4 + row] * p[1] + m[8 + row] * p[2] + m[12 + row];
        values[i] =
            grid->slope * voxel_near(grid, at, sampling == OPR_SAMPLING_NEAREST) + grid->intercept;
    }
    opr_grid_release(&grid);
    return OPR_OK;
}
