#include "core/parts.h"

#include "base/common.h"
#include "base/level.h"
#include "core/chunk_cache.h"
#include "core/derived.h"
#include "core/levels.h"
#include "core/missing.h"

// A coarse level need not hold the value that a header calls missing.
opr_status opr_part_source_of(const opr_volume *volume, int channel, int frame,
                              opr_part_source *out, opr_error *err)
{
    const opr_extremes stated = opr_extremes_start(opr_full_header(volume));
    *out = (opr_part_source){channel, frame, 0, {stated.stated[0], stated.stated[1]}};
    if (opr_volume_describe(volume)->missing != OPR_MISSING_DETECT)
        return OPR_OK;
    opr_grid *kept = NULL;
    OPR_TRY(opr_volume_grid(volume, opr_is_derived(channel) ? 0 : channel, frame, &kept, err));
    memcpy(out->missing, kept->stored.missing, sizeof out->missing);
    opr_grid_release(&kept);
    return OPR_OK;
}

opr_status opr_read_part(const opr_volume *volume, const opr_part_source *from,
                         const opr_grid_region *box, opr_grid **out, opr_error *err)
{
    const opr_scan scan = {volume, from->channel, from->frame, .level = from->level,
                           .read = opr_chunks_read};
    OPR_TRY(opr_scan_read_stored(&scan, from->missing, box, out, err));
    if (opr_is_derived(from->channel)) // deriving has measured it
        return OPR_OK;
    const opr_volume_params plain = {.type = (*out)->type};
    opr_extremes extremes = opr_extremes_start(&plain);
    memcpy(extremes.stated, from->missing, sizeof extremes.stated);
    opr_extremes_add(&extremes, *out);
    (*out)->stored = opr_extremes_finish(&extremes, &plain);
    return OPR_OK;
}

bool opr_request_part(const opr_volume *volume, const opr_part_source *from,
                      const opr_grid_region *box)
{
    const bool is_derived = opr_is_derived(from->channel);
    const int count = is_derived ? opr_component_count(opr_full_header(volume), from->channel) : 1;
    bool has_all = true;
    for (int c = 0; c < count; c++) {
        const opr_region region =
            opr_region_of(box, is_derived ? c : from->channel, from->frame, from->level);
        has_all &= opr_chunks_request(volume, &region);
    }
    return has_all;
}

opr_placed_grid opr_place_level(const opr_level *level)
{
    const opr_matrix to_finest = opr_level_to_finest(level->scale, level->shift);
    opr_placed_grid placed = {0};
    for (int axis = 0; axis < 3; axis++) {
        placed.first[axis] = to_finest.m[12 + axis];
        placed.spacing[axis] = level->scale[axis];
    }
    return placed;
}

opr_status opr_place_kept(const opr_volume *volume, int channel, int frame, opr_placed_grid *out,
                          opr_error *err)
{
    const int stride = opr_volume_coarseness(opr_summary_of(volume)), middle = stride / 2;
    *out = opr_place_level(&volume->levels[volume->summary_level]);
    for (int axis = 0; axis < 3; axis++) {
        out->first[axis] += middle * out->spacing[axis];
        out->spacing[axis] *= stride;
    }
    return opr_volume_grid(volume, channel, frame, &out->grid, err);
}

opr_status opr_place_part(const opr_volume *volume, const opr_part_source *from,
                          const opr_grid_region *box, opr_placed_grid *out, opr_error *err)
{
    *out = opr_place_level(&volume->levels[from->level]);
    for (int axis = 0; axis < 3; axis++)
        out->first[axis] += box->origin[axis] * out->spacing[axis];
    OPR_TRY(opr_read_part(volume, from, box, &out->grid, err));
    const opr_value_ranges own = out->grid->stored;
    const opr_status status = opr_grid_fit(out->grid, &own, err);
    if (status != OPR_OK)
        opr_grid_release(&out->grid);
    return status;
}
