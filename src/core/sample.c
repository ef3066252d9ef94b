// A volume's values at points of the world.
#include "base/common.h"
#include "base/matrix.h"
#include "core/interpolate.h"
#include "core/parts.h"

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
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    const double *m = to_index.m;
    double at[3];
    opr_placed_grid from = {0};
    if (header->streamed && count == 1) {
        const opr_grid_region box =
            region_around(header, find_index(header, m, points_lps, at) ? at : (double[3]){0});
        opr_part_source source;
        OPR_TRY(opr_part_source_of(volume, channel, frame, &source, err));
        OPR_TRY(opr_place_part(volume, &source, &box, &from, err));
    } else {
        OPR_TRY(opr_place_kept(volume, channel, frame, &from, err));
    }
    const opr_grid *grid = from.grid;
    for (size_t i = 0; i < count; i++) {
        const bool inside = find_index(header, m, points_lps + 3 * i, at);
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (at[axis] - from.first[axis]) / from.spacing[axis];
        values[i] = inside
                        ? grid->slope * opr_voxel_near(grid, at, sampling == OPR_SAMPLING_NEAREST) +
                              grid->intercept
                        : NAN;
    }
    opr_grid_release(&from.grid);
    return OPR_OK;
}
