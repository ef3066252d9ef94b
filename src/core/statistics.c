// Range, mean, centroid and histogram of a volume.
#include "core/matrix.h"
#include "core/volume.h"
#include "util/common.h"

#include <math.h>

typedef struct sums {
    uint64_t count;
    double weight;    // of value - min
    double moment[3]; // of index x weight
} sums;

static void add_row(const opr_grid *grid, int y, int z, sums *total)
{
    const size_t width = (size_t)grid->size[0];
    const size_t row = ((size_t)z * (size_t)grid->size[1] + (size_t)y) * width;
    const double least = grid->slope > 0 ? grid->low : grid->high;
    double weight = 0, moment = 0;
    for (size_t first = 0; first < width; first += OPR_RUN) {
        double run[OPR_RUN];
        const size_t length = opr_run_length(first, width);
        opr_voxels_widen(grid->type, grid->voxels, row + first, length, run);
        for (size_t i = 0; i < length; i++) {
            if (!isfinite(run[i]))
                continue;
            total->count++;
            weight += run[i] - least;
            moment += (run[i] - least) * (double)(first + i);
        }
    }
    total->weight += grid->slope * weight;
    total->moment[0] += grid->slope * moment;
    total->moment[1] += grid->slope * weight * y;
    total->moment[2] += grid->slope * weight * z;
}

opr_status opr_volume_statistics(const opr_volume *volume, int channel, int frame,
                                 opr_statistics *out, opr_error *err)
{
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    sums total = {0};
    for (int z = 0; z < grid->size[2]; z++)
        for (int y = 0; y < grid->size[1]; y++)
            add_row(grid, y, z, &total);

    opr_statistics result = {.finite_count = total.count};
    if (total.count) {
        opr_grid_data_range(grid, &result.min, &result.max);
        result.mean = result.min + total.weight / (double)total.count;
    }
    double index[4] = {0, 0, 0, 1}, world[4];
    for (int axis = 0; axis < 3; axis++)
        index[axis] =
            total.weight > 0 ? total.moment[axis] / total.weight : (grid->size[axis] - 1) / 2.0;
    opr_matrix_apply(opr_volume_header(volume)->index_to_lps, index, world);
    memcpy(result.centroid_lps, world, sizeof result.centroid_lps);
    opr_grid_release(&grid);
    return OPR_STRUCT_OUT(opr_statistics, out, &result, err);
}

opr_status opr_volume_histogram(const opr_volume *volume, int channel, int frame, double low,
                                double high, uint64_t *counts, size_t bins, opr_error *err)
{
    if (!counts || !bins || !(low < high) || !isfinite(high - low))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a histogram needs at least one bin and a finite range with low < high");
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    memset(counts, 0, bins * sizeof *counts);
    const double scale = grid->slope * (double)bins / (high - low);
    const double bias = (grid->intercept - low) * (double)bins / (high - low);
    const double last = (double)(bins - 1);
    for (size_t first = 0; first < grid->count; first += OPR_RUN) {
        double run[OPR_RUN];
        const size_t length = opr_run_length(first, grid->count);
        opr_voxels_widen(grid->type, grid->voxels, first, length, run);
        for (size_t i = 0; i < length; i++) {
            const double bin = run[i] * scale + bias;
            if (isfinite(run[i]))
                counts[bin > 0 ? (int64_t)(bin < last ? bin : last) : 0]++;
        }
    }
    opr_grid_release(&grid);
    return OPR_OK;
}
