#include "core/overview.h"

#include "base/common.h"
#include "core/derived.h"
#include "core/missing.h"
#include "core/tally.h"
#include "core/team.h"
#include "core/transects.h"

#include <math.h>
#include <stdlib.h>

static opr_status add_extremes(void *extremes, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)y, (void)z, (void)err;
    opr_extremes_add(extremes, slab);
    return OPR_OK;
}

static opr_status share_extremes(const opr_volume_params *header, opr_extremes *extremes,
                                 opr_value_ranges *out, opr_error *err)
{
    OPR_TRY(opr_team_fold(header->team,
                          &(opr_fold){extremes, 1, sizeof *extremes, .merge = opr_extremes_merge},
                          err));
    *out = opr_extremes_finish(extremes, header);
    return OPR_OK;
}

static opr_status allocate(const opr_volume *volume, const opr_volume_params *header,
                           const opr_value_ranges *ranges, opr_grid **out, opr_error *err)
{
    opr_grid shape = {.type = header->type, .slope = header->slope, .intercept = header->intercept};
    OPR_TRY(opr_grid_fit(&shape, ranges, err));
    const opr_grid_region all = opr_whole_region(volume, opr_volume_coarseness(volume));
    const size_t bytes = opr_region_voxels(&all) * opr_type_size(shape.type);
    void *voxels = calloc(1, bytes);
    return voxels ? opr_grid_like(&shape, all.size, voxels, out, err)
                  : opr_fail_memory(err, bytes, "an overview");
}

typedef struct overview_job {
    opr_grid *overview;
    opr_grid_region whole;
    int stride;
    opr_extremes *extremes; // to add the slabs to, or NULL
} overview_job;

typedef struct placed_slab {
    const overview_job *job;
    const opr_grid *slab;
    int y0, z0;
} placed_slab;

// Copies what the slab holds of one of the overview's values of y.
static void copy_rows(void *user, size_t index)
{
    const placed_slab *self = user;
    const opr_grid *slab = self->slab, *overview = self->job->overview;
    const int *size = overview->size, *whole = self->job->whole.size, stride = self->job->stride;
    const int y = self->y0 / stride + (int)index;
    const int row = opr_coarse_source(y, stride, whole[1]) - self->y0;
    for (int z = self->z0 / stride; z <= (self->z0 + slab->size[2] - 1) / stride; z++) {
        const int slice = opr_coarse_source(z, stride, whole[2]) - self->z0;
        const size_t first = ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0];
        if (row >= 0 && row < slab->size[1] && slice >= 0 && slice < slab->size[2])
            opr_grid_copy_row(slab, 0, row, slice, size[0], stride,
                              (char *)overview->owned + first * opr_type_size(slab->type));
    }
}

static opr_status take_slab(void *user, const opr_grid *slab, int y0, int z0, opr_error *err)
{
    const overview_job *self = user;
    const opr_grid *overview = self->overview;
    opr_minmax_add(overview->minmax, slab, y0, z0);
    opr_transects_add(overview->transects, slab, (int[]){0, y0, z0});
    if (self->extremes)
        opr_extremes_add(self->extremes, slab);
    const int rows = (y0 + slab->size[1] - 1) / self->stride - y0 / self->stride + 1;
    opr_parallel_for((size_t)rows, slab->count > OPR_TURN ? 1 : SIZE_MAX, copy_rows,
                     &(placed_slab){self, slab, y0, z0});
    if (overview->minmax->tally && !opr_tally_add(slab, overview->minmax->tally))
        return opr_fail_memory(err, OPR_TALLY_VALUES * sizeof(uint64_t), "a histogram");
    return OPR_OK;
}

static opr_status fill(opr_scan scan, opr_grid *overview, opr_extremes *extremes, opr_error *err)
{
    const opr_team *team = opr_full_header(scan.volume)->team;
    overview_job self = {overview, opr_whole_region(scan.volume, 1),
                         opr_volume_coarseness(scan.volume), extremes};
    OPR_TRY(opr_minmax_create(self.whole.size, overview->type != OPR_F32, &overview->minmax, err));
    OPR_TRY(opr_transects_create(self.whole.size, &overview->transects, err));
    opr_minmax *minmax = overview->minmax;
    scan.kept = overview;
    OPR_TRY(opr_scan_run(&scan, take_slab, &self, err));
    OPR_TRY(opr_minmax_share(minmax, team, err));
    OPR_TRY(opr_transects_share(overview->transects, team, err));
    return opr_team_add_counts(team, minmax->tally, minmax->tally ? OPR_TALLY_VALUES : 0, err);
}

// How voxels are converted depends on the range of them all, and that is known only after a pass.
// Most need no conversion, so the first pass builds the overview as well, in that hope.
static opr_status create(const opr_scan *scan, const opr_grid *component, opr_grid **out,
                         opr_error *err)
{
    const opr_volume_params header =
        opr_header_of_channel(opr_full_header(scan->volume), scan->channel);
    opr_extremes extremes = opr_extremes_start(&header);
    opr_value_ranges ranges = opr_extremes_finish(&extremes, &header);
    const bool hopes = opr_type_is_native(header.type);
    if (hopes) {
        OPR_TRY(allocate(scan->volume, &header, &ranges, out, err));
        if (component)
            memcpy((*out)->stored.missing, component->stored.missing, sizeof ranges.missing);
    }
    OPR_TRY(hopes ? fill(*scan, *out, &extremes, err)
                  : opr_scan_run(scan, add_extremes, &extremes, err));
    OPR_TRY(share_extremes(&header, &extremes, &ranges, err));
    if (hopes && !opr_ranges_mask(&ranges)) {
        OPR_TRY(opr_grid_fit(*out, &ranges, err));
        if (component)
            memcpy((*out)->stored.missing, component->stored.missing, sizeof ranges.missing);
        return OPR_OK;
    }
    opr_grid_release(out);
    OPR_TRY(allocate(scan->volume, &header, &ranges, out, err));
    return fill(*scan, *out, NULL, err);
}

opr_status opr_overview_create(const opr_volume *volume, int channel, int frame,
                               const opr_grid *component, opr_grid **out, opr_error *err)
{
    *out = NULL;
    const opr_status status =
        create(&(opr_scan){volume, channel, frame, .kept = NULL}, component, out, err);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}
