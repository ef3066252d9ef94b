// A volume's values at points of the world.
#include "base/common.h"
#include "base/matrix.h"
#include "core/grid_cache.h"

#include <math.h>

static double voxel_at(const opr_grid *grid, const int index[3])
{
    const size_t row = (size_t)index[2] * (size_t)grid->size[1] + (size_t)index[1];
    double voxel = 0;
    opr_voxels_widen(grid->type, grid->voxels, row * (size_t)grid->size[0] + (size_t)index[0], 1,
                     &voxel);
    return voxel;
}

// `at` counts in the grid's voxels. A point is missing if its own voxel is; missing neighbours just
// have no weight.
static double voxel_near(const opr_grid *grid, const double at[3], bool nearest)
{
    int low[3], own[3];
    double share[3];
    for (int axis = 0; axis < 3; axis++) {
        const double last = grid->size[axis] - 1;
        const double inside = at[axis] < 0 ? 0 : at[axis] > last ? last : at[axis];
        own[axis] = (int)(inside + 0.5);
        low[axis] = (int)inside;
        share[axis] = inside - low[axis];
    }
    if (grid->stored.has_missing && !isfinite(voxel_at(grid, own)))
        return NAN;
    if (nearest)
        return voxel_at(grid, own);
    double sum = 0, left_out = 0;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = low[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
        }
        const double voxel = weight > 0 ? voxel_at(grid, index) : 0; // the index is then inside
        if (isfinite(voxel))
            sum += weight * voxel;
        else
            left_out += weight;
    }
    return sum / (1 - left_out);
}

// False outside the volume.
static bool find_index(const opr_volume_params *header, const double m[16], const double p[3],
                       double at[3])
{
    bool inside = true;
    for (int row = 0; row < 3; row++) {
        at[row] = m[row] * p[0] + m[4 + row] * p[1] + m[8 + row] * p[2] + m[12 + row];
        inside &= at[row] >= -0.5 && at[row] <= (double)header->size[row] - 0.5;
    }
    return inside;
}

static opr_grid_region region_around(const opr_volume_params *header, const double at[3])
{
    opr_grid_region region = {.stride = 1};
    for (int axis = 0; axis < 3; axis++) {
        region.origin[axis] = at[axis] > 0 ? (int)at[axis] : 0;
        region.size[axis] = region.origin[axis] + 1 < header->size[axis] ? 2 : 1;
    }
    return region;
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
    OPR_TRY(opr_volume_load(volume, channel, frame, err));
    const opr_volume_params *header = opr_full_header(volume);
    if (header->team && count > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "a team's volume is sampled one point at a time");
    double at[3];
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    const double *m = to_index.m;
    opr_grid_region region = opr_whole_region(volume, opr_volume_coarseness(volume));
    if (header->streamed && count == 1)
        region = region_around(header, find_index(header, m, points_lps, at) ? at : (double[3]){0});
    opr_grid *grid = NULL;
    OPR_TRY(count ? opr_volume_region_grid(volume, channel, frame, &region, &grid, err) : OPR_OK);
    const int middle = region.stride / 2;
    for (size_t i = 0; i < count; i++) {
        const bool inside = find_index(header, m, points_lps + 3 * i, at);
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (at[axis] - region.origin[axis] - middle) / region.stride;
        values[i] = inside ? grid->slope * voxel_near(grid, at, sampling == OPR_SAMPLING_NEAREST) +
                                 grid->intercept
                           : NAN;
    }
    opr_grid_release(&grid);
    return OPR_OK;
}
