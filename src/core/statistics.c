// Range, mean, centroid and histogram of a volume.
#include "core/statistics.h"

#include "base/common.h"
#include "base/matrix.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/minmax.h"
#include "core/tally.h"
#include "core/team.h"

#include <math.h>
#include <stdlib.h>

// The weight is of value - min, and the moments are of index x weight.
enum { COUNT, WEIGHT, MOMENT, SUMS = MOMENT + 3 };

static void add_row(const opr_grid *grid, size_t row, int y, int z, double sums[SUMS])
{
    const size_t width = (size_t)grid->size[0];
    const double least = grid->slope > 0 ? grid->low : grid->high;
    double weight = 0, moment = 0;
    size_t count = 0;
    for (size_t first = 0; first < width; first += OPR_RUN) {
        double run[OPR_RUN];
        const size_t length = opr_run_length(first, width);
        opr_voxels_widen(grid->type, grid->voxels, row * width + first, length, run);
        for (size_t i = 0; i < length; i++) {
            if (!isfinite(run[i]))
                continue;
            count++;
            weight += run[i] - least;
            moment += (run[i] - least) * (double)(first + i);
        }
    }
    sums[COUNT] += (double)count;
    sums[WEIGHT] += grid->slope * weight;
    sums[MOMENT] += grid->slope * moment;
    sums[MOMENT + 1] += grid->slope * weight * y;
    sums[MOMENT + 2] += grid->slope * weight * z;
}

enum { PARTS = 64 }; // a fixed number, so that the sums do not depend on the threads

typedef struct slab_sums {
    const opr_grid *slab;
    int y, z;
    double parts[PARTS][SUMS];
} slab_sums;

static void add_part(void *user, size_t part)
{
    slab_sums *self = user;
    const size_t height = (size_t)self->slab->size[1], rows = height * (size_t)self->slab->size[2];
    for (size_t row = rows * part / PARTS; row < rows * (part + 1) / PARTS; row++)
        add_row(self->slab, row, self->y + (int)(row % height), self->z + (int)(row / height),
                self->parts[part]);
}

static opr_status add_slab(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    double *sums = user;
    slab_sums own = {slab, y, z, {{0}}};
    opr_parallel_for(PARTS, slab->count > OPR_LEAST_SHARE ? 1 : PARTS, add_part, &own);
    for (int i = 0; i < PARTS * SUMS; i++)
        sums[i % SUMS] += own.parts[i / SUMS][i % SUMS];
    return OPR_OK;
}

opr_status opr_volume_statistics(const opr_volume *volume, int channel, int frame,
                                 opr_statistics *out, opr_error *err)
{
    opr_grid *grid = NULL;
    volume = opr_summary_of(volume);
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    const opr_volume_params *header = opr_full_header(volume);
    double sums[SUMS] = {0}, min = 0, max = 0;
    const opr_status status =
        opr_scan_run(&(opr_scan){volume, channel, frame, .kept = grid}, add_slab, sums, err);
    opr_grid_data_range(grid, &min, &max);
    const bool has_sentinel =
        header->facts->missing == OPR_MISSING_DETECT && opr_ranges_mask(&grid->stored);
    const double sentinel = header->slope * grid->stored.missing[0] + header->intercept;
    opr_grid_release(&grid);
    OPR_TRY(status);
    OPR_TRY(opr_team_add_sums(header->team, sums, SUMS, err));

    opr_statistics result = {.finite_count = (uint64_t)sums[COUNT]};
    if (result.finite_count)
        result = (opr_statistics){0, result.finite_count, min, max,
                                  .mean = min + sums[WEIGHT] / sums[COUNT]};
    result.missing_count =
        (uint64_t)(header->size[0] * header->size[1] * header->size[2]) - result.finite_count;
    result.sentinel = has_sentinel ? sentinel : NAN;
    double index[4] = {0, 0, 0, 1}, world[4];
    for (int axis = 0; axis < 3; axis++)
        index[axis] = sums[WEIGHT] > 0 ? sums[MOMENT + axis] / sums[WEIGHT]
                                       : (double)(header->size[axis] - 1) / 2;
    const opr_matrix to_world = opr_matrix_of(header->index_to_lps);
    opr_matrix_apply(&to_world, index, world);
    memcpy(result.centroid_lps, world, sizeof result.centroid_lps);
    return OPR_STRUCT_OUT(opr_statistics, out, &result, err);
}

// ---- Histograms ----

static bool is_streamed(const opr_tally *tally)
{
    return opr_full_header(tally->source.volume)->streamed;
}

opr_tally opr_tally_create(opr_scan source)
{
    const opr_grid *grid = source.kept;
    opr_tally tally = {.source = source};
    if (is_streamed(&tally))
        return (opr_tally){source, grid->minmax->tally};
    if (grid->type != OPR_F32 && grid->count >= OPR_LEAST_SHARE)
        tally.counts = calloc(OPR_TALLY_VALUES, sizeof *tally.counts);
    if (tally.counts && !opr_tally_add(grid, tally.counts))
        opr_tally_release(&tally);
    return tally;
}

void opr_tally_release(opr_tally *tally)
{
    if (!is_streamed(tally))
        free(tally->counts);
    tally->counts = NULL;
}

typedef struct binning {
    double scale, bias, last;
} binning;

static int64_t bin_of(binning rule, double voxel)
{
    const double bin = voxel * rule.scale + rule.bias;
    return bin > 0 ? (int64_t)(bin < rule.last ? bin : rule.last) : 0;
}

static void bin_tally(const opr_tally *tally, binning rule, uint64_t *counts)
{
    const bool is_signed = tally->source.kept->type == OPR_I16;
    for (int bits = 0; bits < OPR_TALLY_VALUES; bits++) {
        const int voxel = is_signed && bits > INT16_MAX ? bits - OPR_TALLY_VALUES : bits;
        counts[bin_of(rule, voxel)] += tally->counts[bits];
    }
}

static void bin_share(const opr_grid *grid, size_t first, size_t end, binning rule,
                      uint64_t *counts)
{
    for (; first < end; first += OPR_RUN) {
        double run[OPR_RUN];
        const size_t length = opr_run_length(first, end);
        opr_voxels_widen(grid->type, grid->voxels, first, length, run);
        for (size_t i = 0; i < length; i++)
            if (isfinite(run[i]))
                counts[bin_of(rule, run[i])]++;
    }
}

typedef struct binned_shares {
    const opr_grid *grid;
    binning rule;
    size_t shares, stride;
    uint64_t *counts;
} binned_shares;

static void bin_own_share(void *user, size_t i)
{
    const binned_shares *self = user;
    bin_share(self->grid, opr_share_start(self->grid, i, self->shares),
              opr_share_start(self->grid, i + 1, self->shares), self->rule,
              self->counts + i * self->stride);
}

static void bin_voxels(const opr_grid *grid, binning rule, uint64_t *counts, size_t bins)
{
    // The padding keeps one thread's last bin off the cache line of the next one's first.
    const size_t shares = opr_count_shares(grid), stride = bins + 16;
    uint64_t *parts =
        shares > 1 && bins <= OPR_TALLY_VALUES ? calloc(shares * stride, sizeof *parts) : NULL;
    if (!parts) {
        bin_share(grid, 0, grid->count, rule, counts);
        return;
    }
    opr_parallel_for(shares, 1, bin_own_share, &(binned_shares){grid, rule, shares, stride, parts});
    for (size_t i = 0; i < shares; i++)
        for (size_t bin = 0; bin < bins; bin++)
            counts[bin] += parts[i * stride + bin];
    free(parts);
}

typedef struct histogram {
    binning rule;
    uint64_t *counts;
    size_t bins;
} histogram;

static opr_status bin_slab(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)y, (void)z, (void)err;
    const histogram *to = user;
    bin_voxels(slab, to->rule, to->counts, to->bins);
    return OPR_OK;
}

static opr_status check_bins(double low, double high, const uint64_t *counts, size_t bins,
                             opr_error *err)
{
    if (!counts || !bins || !(low < high) || !isfinite(high - low))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a histogram needs at least one bin and a finite range with low < high");
    return OPR_OK;
}

opr_status opr_tally_histogram(const opr_tally *tally, double low, double high, uint64_t *counts,
                               size_t bins, opr_error *err)
{
    OPR_TRY(check_bins(low, high, counts, bins, err));
    const opr_grid *grid = tally->source.kept;
    const binning rule = {.scale = grid->slope * (double)bins / (high - low),
                          .bias = (grid->intercept - low) * (double)bins / (high - low),
                          .last = (double)(bins - 1)};
    memset(counts, 0, bins * sizeof *counts);
    if (tally->counts) {
        bin_tally(tally, rule, counts);
        return OPR_OK;
    }
    OPR_TRY(opr_scan_run(&tally->source, bin_slab, &(histogram){rule, counts, bins}, err));
    return opr_team_add_counts(opr_full_header(tally->source.volume)->team, counts, bins, err);
}

opr_status opr_volume_histogram(const opr_volume *volume, int channel, int frame, double low,
                                double high, uint64_t *counts, size_t bins, opr_error *err)
{
    OPR_TRY(check_bins(low, high, counts, bins, err));
    opr_grid *grid = NULL;
    volume = opr_summary_of(volume);
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    opr_tally tally = opr_tally_create((opr_scan){volume, channel, frame, .kept = grid});
    const opr_status status = opr_tally_histogram(&tally, low, high, counts, bins, err);
    opr_tally_release(&tally);
    opr_grid_release(&grid);
    return status;
}
