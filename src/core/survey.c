#include "core/survey.h"

#include "core/derived.h"
#include "core/memory.h"
#include "core/statistics.h"
#include "core/team.h"
#include "util/common.h"

#include <math.h>

enum { LEAST_TILE = 4, MOST_TILES = 1 << 18, TILES_A_SIDE = 32 };

static size_t tile_count(const opr_survey *self)
{
    return (size_t)self->tiles[0] * (size_t)self->tiles[1] * (size_t)self->tiles[2];
}

static size_t tile_index(const opr_survey *self, int x, int y, int z)
{
    return ((size_t)z * (size_t)self->tiles[1] + (size_t)y) * (size_t)self->tiles[0] + (size_t)x;
}

static opr_status create(const int size[3], bool tallies, opr_survey **out, opr_error *err)
{
    opr_survey plan = {.tile = LEAST_TILE / 2};
    do {
        plan.tile *= 2;
        for (int axis = 0; axis < 3; axis++)
            plan.tiles[axis] = (size[axis] + plan.tile - 1) / plan.tile;
    } while (tile_count(&plan) >
             (plan.tile < 64 ? TILES_A_SIDE * TILES_A_SIDE * TILES_A_SIDE : MOST_TILES));
    const size_t ranges_end = sizeof plan + tile_count(&plan) * sizeof *plan.ranges;
    const size_t bytes = ranges_end + (tallies ? OPR_TALLY_VALUES * sizeof *plan.tally : 0);
    opr_survey *self = *out = calloc(1, bytes);
    if (!self)
        return opr_fail_memory(err, bytes, "a survey of the voxels");
    *self = plan;
    self->tally = tallies ? (uint64_t *)((char *)self + ranges_end) : NULL;
    for (size_t i = 0; i < tile_count(self); i++) {
        self->ranges[i][0] = INFINITY;
        self->ranges[i][1] = -INFINITY;
    }
    return OPR_OK;
}

static void widen(const void *context, void *into, const void *next)
{
    (void)context;
    float *range = into;
    const float *other = next;
    range[0] = other[0] < range[0] ? other[0] : range[0];
    range[1] = other[1] > range[1] ? other[1] : range[1];
}

static void measure_row(opr_survey *self, const opr_grid *slab, size_t row, size_t first_tile)
{
    const size_t width = (size_t)slab->size[0], tile = (size_t)self->tile;
    for (size_t x = 0; x < width; x += tile) {
        double range[2];
        opr_grid_range_of(slab, row * width + x, x + tile < width ? tile : width - x, range);
        widen(NULL, self->ranges[first_tile + x / tile],
              (float[]){(float)range[0], (float)range[1]});
    }
}

// Each thread has rows of tiles to itself.
static void measure(opr_survey *self, const opr_grid *slab, int y0, int z0)
{
    const int tile = self->tile, y1 = y0 + slab->size[1];
#pragma omp parallel for schedule(dynamic) if (slab->count > 1 << 18)
    for (int row = y0 / tile; row <= (y1 - 1) / tile; row++)
        for (int z = 0; z < slab->size[2]; z++)
            for (int y = row * tile > y0 ? row * tile : y0; y < y1 && y < (row + 1) * tile; y++)
                measure_row(self, slab, (size_t)z * (size_t)slab->size[1] + (size_t)(y - y0),
                            tile_index(self, 0, row, (z0 + z) / tile));
}

opr_status opr_survey_attach(opr_grid *grid, opr_error *err)
{
    opr_survey *made = NULL;
    OPR_TRY(create(grid->size, false, &made, err));
    measure(made, grid, 0, 0);
    grid->survey = made;
    return OPR_OK;
}

void opr_survey_range(const opr_survey *self, const opr_piece *box, double range[2])
{
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = box->origin[axis] / self->tile;
        high[axis] = (box->origin[axis] + box->size[axis] - 1) / self->tile;
    }
    float found[2] = {INFINITY, -INFINITY};
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                widen(NULL, found, self->ranges[tile_index(self, x, y, z)]);
    range[0] = found[0];
    range[1] = found[1];
}

// ---- Streamed volumes ----

static void widen_doubles(const void *context, void *into, const void *next)
{
    (void)context;
    double *range = into;
    range[0] = fmin(range[0], ((const double *)next)[0]);
    range[1] = fmax(range[1], ((const double *)next)[1]);
}

static opr_status widen_by_slab(void *range, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)y, (void)z, (void)err;
    double own[2];
    opr_grid_find_range(slab, own);
    widen_doubles(NULL, range, own);
    return OPR_OK;
}

// How a wide type is narrowed depends on its range, so that takes a pass of its own.
static opr_status create_overview(const opr_scan *scan, opr_grid **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(scan->volume);
    if (scan->channel == OPR_CHANNEL_RGB)
        header = opr_header_of_brightness(&header);
    double stored[2] = {INFINITY, -INFINITY};
    if (!opr_type_is_native(header.type)) {
        OPR_TRY(opr_scan_run(scan, widen_by_slab, stored, err));
        OPR_TRY(opr_team_fold(header.team,
                              &(opr_fold){stored, 1, sizeof stored, .merge = widen_doubles}, err));
    }
    opr_grid shape = {.type = header.type, .slope = header.slope, .intercept = header.intercept};
    opr_grid_fit(&shape, stored);
    const opr_piece all = opr_whole_piece(scan->volume, opr_volume_coarseness(scan->volume));
    const size_t bytes = opr_piece_voxels(&all) * opr_type_size(shape.type);
    void *voxels = calloc(1, bytes);
    return voxels ? opr_grid_like(&shape, all.size, voxels, out, err)
                  : opr_fail_memory(err, bytes, "an overview");
}

typedef struct surveyor {
    opr_grid *overview;
    opr_piece whole;
    int stride;
} surveyor;

static opr_status take_slab(void *user, const opr_grid *slab, int y0, int z0, opr_error *err)
{
    const surveyor *self = user;
    const opr_grid *overview = self->overview;
    const int *size = overview->size, stride = self->stride;
    measure(overview->survey, slab, y0, z0);
#pragma omp parallel for if (slab->count > 1 << 18)
    for (int y = y0 / stride; y <= (y0 + slab->size[1] - 1) / stride; y++)
        for (int z = z0 / stride; z <= (z0 + slab->size[2] - 1) / stride; z++) {
            const int row = opr_coarse_source(y, stride, self->whole.size[1]) - y0;
            const int slice = opr_coarse_source(z, stride, self->whole.size[2]) - z0;
            const size_t first = ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0];
            if (row >= 0 && row < slab->size[1] && slice >= 0 && slice < slab->size[2])
                opr_grid_copy_row(slab, 0, row, slice, size[0], stride,
                                  (char *)overview->owned + first * opr_type_size(slab->type));
        }
    if (overview->survey->tally && !opr_tally_add(slab, overview->survey->tally))
        return opr_fail_memory(err, OPR_TALLY_VALUES * sizeof(uint64_t), "a histogram");
    return OPR_OK;
}

static opr_status fill(opr_scan scan, opr_grid *overview, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(scan.volume);
    surveyor self = {overview, opr_whole_piece(scan.volume, 1), opr_volume_coarseness(scan.volume)};
    OPR_TRY(create(self.whole.size, overview->type != OPR_F32, &overview->survey, err));
    opr_survey *survey = overview->survey;
    scan.kept = overview;
    OPR_TRY(opr_scan_run(&scan, take_slab, &self, err));
    OPR_TRY(opr_team_fold(
        header->team,
        &(opr_fold){survey->ranges, tile_count(survey), sizeof *survey->ranges, .merge = widen},
        err));
    OPR_TRY(opr_team_add_counts(header->team, survey->tally, survey->tally ? OPR_TALLY_VALUES : 0,
                                err));
    double range[2];
    opr_survey_range(survey, &self.whole, range);
    if (opr_type_is_native(header->type) || scan.channel == OPR_CHANNEL_RGB)
        opr_grid_fit(overview, range);
    return OPR_OK;
}

opr_status opr_survey_stream(const opr_volume *volume, int channel, int frame, opr_grid **out,
                             opr_error *err)
{
    const opr_scan scan = {volume, channel, frame, .kept = NULL};
    OPR_TRY(create_overview(&scan, out, err));
    const opr_status status = fill(scan, *out, err);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}
