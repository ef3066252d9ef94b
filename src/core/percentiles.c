#include "core/percentiles.h"

#include "base/common.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/team.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_VALUES = 1 << 18, // from all frames together
    LINES_A_SIDE = 48,
    LINES = 3 * LINES_A_SIDE * LINES_A_SIDE,
    MOST_FITTED_BYTES = 512 << 20,
};

int opr_frames_to_fit(const opr_volume *volume, int frame, int frames[OPR_MOST_FITTED_FRAMES])
{
    const opr_volume_params *header = opr_full_header(volume);
    frames[0] = frame == OPR_ALL_FRAMES ? 0 : frame;
    if (frame != OPR_ALL_FRAMES || !header || header->frames == 1)
        return 1;
    const double affordable = fmax(MOST_FITTED_BYTES / (double)opr_grid_bytes(header), 2);
    const int count = (int)fmin(fmin(affordable, OPR_MOST_FITTED_FRAMES), header->frames);
    for (int i = 0; i < count; i++)
        frames[i] = (int)((int64_t)i * (header->frames - 1) / (count - 1));
    return count;
}

// Each value is a mean over some voxels, which may lie in several slabs.
typedef struct collector {
    size_t size[3], most;
    double (*totals)[2]; // a sum and a count
} collector;

static void add_voxel(const opr_grid *slab, size_t index, double total[2])
{
    const double value = opr_grid_value(slab, index);
    if (isfinite(value)) {
        total[0] += value;
        total[1]++;
    }
}

static size_t first_voxel(const collector *self, int y, int z)
{
    return ((size_t)z * self->size[1] + (size_t)y) * self->size[0];
}

static size_t run_length(const collector *self)
{
    return (self->size[0] * self->size[1] * self->size[2] + self->most - 1) / self->most;
}

// One from each of many equal runs, at a place that keeps in step with no row or slice.
static opr_status collect_voxels(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    const collector *self = user;
    const size_t all = self->size[0] * self->size[1] * self->size[2];
    const size_t start = first_voxel(self, y, z), run = run_length(self);
    for (size_t first = start / run * run; first < start + slab->count && first + run <= all;
         first += run) {
        const size_t index = first + (first * 0x9e3779b97f4a7c15 >> 32) % run;
        if (index >= start && index < start + slab->count)
            add_voxel(slab, index - start, self->totals[first / run]);
    }
    return OPR_OK;
}

// The mean value on lines along each axis.
static opr_status collect_means(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    const collector *self = user;
    const size_t *size = self->size, strides[3] = {1, size[0], size[0] * size[1]};
    const size_t first = first_voxel(self, y, z);
    for (size_t line = 0; line < LINES; line++) {
        const size_t axis = line % 3,
                     places[2] = {line / 3 % LINES_A_SIDE, line / 3 / LINES_A_SIDE};
        size_t start = 0;
        for (size_t i = 0; i < 2; i++) {
            const size_t across = (axis + 1 + i) % 3;
            start += (2 * places[i] + 1) * size[across] / (2 * LINES_A_SIDE) * strides[across];
        }
        for (size_t i = first > start ? (first - start - 1) / strides[axis] + 1 : 0;
             i < size[axis] && start + i * strides[axis] < first + slab->count; i++)
            add_voxel(slab, start + i * strides[axis] - first, self->totals[line]);
    }
    return OPR_OK;
}

// A map that was thresholded or masked has missing voxels where others have their background. They
// are given a value just outside the rest, or 0 if that is nearer, so that the rest stand out.
static void stand_in_for_background(opr_values *self, size_t taken)
{
    if (self->min > self->max || 5 * self->count >= 2 * taken)
        return;
    const double margin = self->min < self->max ? (self->max - self->min) / 4 : fabs(self->min);
    const double background = fmin(fmax(0, self->min - margin), self->max + margin);
    while (self->count < taken)
        self->at[self->count++] = background;
    self->min = fmin(self->min, background);
    self->max = fmax(self->max, background);
}

// Appends the values of one frame. `totals` is zeroed scratch memory.
static opr_status collect_frame(opr_scan source, bool means, collector *self, opr_values *out,
                                opr_error *err)
{
    opr_grid *grid = NULL;
    double min = 0, max = 0;
    OPR_TRY(opr_volume_grid(source.volume, source.channel, source.frame, &grid, err));
    opr_grid_data_range(grid, &min, &max);
    source.kept = grid;
    const bool has_values = grid->stored.valid[0] <= grid->stored.valid[1];
    const opr_status status =
        opr_scan_run(&source, means ? collect_means : collect_voxels, self, err);
    opr_grid_release(&grid);
    OPR_TRY(status);
    OPR_TRY(opr_team_add_sums(opr_full_header(source.volume)->team, *self->totals, 2 * self->most,
                              err));
    for (size_t i = 0; i < self->most; i++)
        if (self->totals[i][1] > 0)
            out->at[out->count++] = self->totals[i][0] / self->totals[i][1];
    out->min = has_values ? fmin(out->min, min) : out->min;
    out->max = has_values ? fmax(out->max, max) : out->max;
    return OPR_OK;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void opr_values_sort(opr_values *self)
{
    qsort(self->at, self->count, sizeof *self->at, by_value);
}

opr_status opr_values_collect(const opr_volume *volume, int channel, int frame, bool means,
                              opr_values *out, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume is NULL");
    volume = opr_summary_of(volume);
    int frames[OPR_MOST_FITTED_FRAMES];
    const size_t count = (size_t)opr_frames_to_fit(volume, frame, frames);
    const int64_t *size = opr_full_header(volume)->size;
    collector self = {{(size_t)size[0], (size_t)size[1], (size_t)size[2]},
                      means ? LINES : MOST_VALUES / count,
                      NULL};
    const size_t bytes = (count + 2) * self.most * sizeof(double);
    *out = (opr_values){malloc(bytes), 0, INFINITY, -INFINITY};
    if (!out->at)
        return opr_fail_memory(err, bytes, "percentiles");
    self.totals = (double(*)[2])(out->at + count * self.most);
    for (size_t i = 0; i < count; i++) {
        memset(self.totals, 0, self.most * sizeof *self.totals);
        OPR_TRY(collect_frame((opr_scan){volume, channel, frames[i], .kept = NULL}, means, &self,
                              out, err));
    }
    const size_t all = self.size[0] * self.size[1] * self.size[2];
    if (!means)
        stand_in_for_background(out, count * (all / run_length(&self)));
    if (out->min > out->max)
        out->min = out->max = 0;
    opr_values_sort(out);
    return OPR_OK;
}
