#include "core/overview.h"

#include "base/common.h"
#include "core/brightness.h"
#include "core/tally.h"
#include "core/team.h"

#include <math.h>
#include <stdlib.h>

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
    const opr_grid_region all = opr_whole_region(scan->volume, opr_volume_coarseness(scan->volume));
    const size_t bytes = opr_region_voxels(&all) * opr_type_size(shape.type);
    void *voxels = calloc(1, bytes);
    return voxels ? opr_grid_like(&shape, all.size, voxels, out, err)
                  : opr_fail_memory(err, bytes, "an overview");
}

typedef struct overview_job {
    opr_grid *overview;
    opr_grid_region whole;
    int stride;
} overview_job;

static opr_status take_slab(void *user, const opr_grid *slab, int y0, int z0, opr_error *err)
{
    const overview_job *self = user;
    const opr_grid *overview = self->overview;
    const int *size = overview->size, stride = self->stride;
    opr_minmax_add(overview->minmax, slab, y0, z0);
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
    if (overview->minmax->tally && !opr_tally_add(slab, overview->minmax->tally))
        return opr_fail_memory(err, OPR_TALLY_VALUES * sizeof(uint64_t), "a histogram");
    return OPR_OK;
}

static opr_status fill(opr_scan scan, opr_grid *overview, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(scan.volume);
    overview_job self = {overview, opr_whole_region(scan.volume, 1),
                         opr_volume_coarseness(scan.volume)};
    OPR_TRY(opr_minmax_create(self.whole.size, overview->type != OPR_F32, &overview->minmax, err));
    opr_minmax *minmax = overview->minmax;
    scan.kept = overview;
    OPR_TRY(opr_scan_run(&scan, take_slab, &self, err));
    OPR_TRY(opr_minmax_share(minmax, header->team, err));
    OPR_TRY(opr_team_add_counts(header->team, minmax->tally, minmax->tally ? OPR_TALLY_VALUES : 0,
                                err));
    double range[2];
    opr_minmax_range(minmax, &self.whole, range);
    if (opr_type_is_native(header->type) || scan.channel == OPR_CHANNEL_RGB)
        opr_grid_fit(overview, range);
    return OPR_OK;
}

opr_status opr_overview_create(const opr_volume *volume, int channel, int frame, opr_grid **out,
                               opr_error *err)
{
    const opr_scan scan = {volume, channel, frame, .kept = NULL};
    OPR_TRY(create_overview(&scan, out, err));
    const opr_status status = fill(scan, *out, err);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}
