#include "core/scan.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/derived.h"
#include "core/team.h"

#include <math.h>

// Of a streamed volume's budget. Larger slabs would be no faster.
enum {
    OVERVIEW_SHARE = 16,
    SLAB_SHARE = 8,
    MOST_OVERVIEW_BYTES = 256 << 20,
    MOST_SLAB_BYTES = 512 << 20
};

opr_grid_region opr_whole_region(const opr_volume *volume, int stride)
{
    opr_grid_region whole = {.stride = stride};
    for (int axis = 0; axis < 3; axis++)
        whole.size[axis] = (int)((opr_full_header(volume)->size[axis] + stride - 1) / stride);
    return whole;
}

// A team has no use for an overview, so it is one voxel.
int opr_volume_coarseness(const opr_volume *volume)
{
    const opr_volume_params *header = opr_full_header(volume);
    const uint64_t share =
        header->memory_budget / OVERVIEW_SHARE / (uint64_t)opr_kept_channels(header);
    const uint64_t most = header->team                  ? 0
                          : share < MOST_OVERVIEW_BYTES ? share
                                                        : MOST_OVERVIEW_BYTES;
    for (int stride = 1; header->streamed; stride += 1 + stride / 16) {
        const opr_grid_region overview = opr_whole_region(volume, stride);
        const size_t voxels = opr_region_voxels(&overview);
        if (voxels == 1 || voxels * opr_type_size(header->type) <= most)
            return stride;
    }
    return 1;
}

static opr_volume_params header_of_region(const opr_volume *volume, const opr_grid_region *region)
{
    opr_volume_params header = *opr_full_header(volume);
    for (int axis = 0; axis < 3; axis++)
        header.size[axis] = region->size[axis];
    return header;
}

static opr_status read_channel(const opr_scan *from, int channel, const opr_grid_region *region,
                               opr_grid **out, opr_error *err)
{
    const opr_volume_params header = header_of_region(from->volume, region);
    const opr_region box = opr_region_of(region, channel, from->frame, from->level);
    void *voxels = opr_allocate_large(opr_grid_bytes(&header));
    if (!voxels)
        return opr_fail_memory(err, opr_grid_bytes(&header), "the voxels");
    const opr_status status =
        (from->read ? from->read : opr_volume_read)(from->volume, &box, voxels, err);
    if (status == OPR_OK)
        return opr_grid_wrap(&header, voxels, voxels, out, err);
    free(voxels);
    return status;
}

opr_status opr_scan_read_stored(const opr_scan *from, const double *missing,
                                const opr_grid_region *region, opr_grid **out, opr_error *err)
{
    if (!opr_is_derived(from->channel))
        return read_channel(from, from->channel, region, out, err);
    const opr_volume_params header = header_of_region(from->volume, region);
    opr_grid *components[OPR_MAX_COMPONENTS] = {NULL, NULL, NULL};
    opr_status status = OPR_OK;
    for (int c = 0; c < opr_component_count(&header, from->channel) && status == OPR_OK; c++)
        status = read_channel(from, c, region, &components[c], err);
    if (status == OPR_OK)
        status = opr_grid_derive(&header, from->channel, components, missing, out, err);
    for (int c = 0; c < OPR_MAX_COMPONENTS; c++)
        opr_grid_release(&components[c]);
    return status;
}

opr_status opr_scan_read(const opr_scan *from, const opr_grid_region *region, opr_grid **out,
                         opr_error *err)
{
    OPR_TRY(opr_scan_read_stored(from, from->kept ? from->kept->stored.missing : NULL, region, out,
                                 err));
    if (!from->kept)
        return OPR_OK;
    const opr_value_ranges whole = opr_ranges_of_channel(from->kept, from->channel);
    const opr_status status = opr_grid_fit(*out, &whole, err);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}

opr_status opr_scan_run(const opr_scan *scan, opr_visit_fn *visit, void *user, opr_error *err)
{
    const opr_volume_params *header = opr_full_header(scan->volume);
    if (!header->streamed)
        return visit(user, scan->kept, 0, 0, err);
    const opr_team *team = scan->alone ? NULL : header->team;
    const int height = (int)header->size[1],
              end = opr_team_share(team, opr_team_rank(team) + 1, header->size[2]);
    const uint64_t share =
        header->memory_budget / SLAB_SHARE / (opr_is_derived(scan->channel) ? 7 : 1);
    const uint64_t bytes = share < MOST_SLAB_BYTES ? share : MOST_SLAB_BYTES;
    const uint64_t fitting = bytes / ((uint64_t)header->size[0] * opr_type_size(header->type));
    const int rows = fitting < 1 ? 1 : fitting < (uint64_t)height ? (int)fitting : height;
    int slices = 1;
    while ((uint64_t)(2 * slices) * (uint64_t)height <= fitting && slices < end) // as chunks are
        slices *= 2;
    for (int z = opr_team_share(team, opr_team_rank(team), header->size[2]); z < end; z += slices)
        for (int y = 0; y < height; y += rows) {
            const opr_grid_region slab = {{0, y, z},
                                          {(int)header->size[0],
                                           y + rows < height ? rows : height - y,
                                           z + slices < end ? slices : end - z},
                                          1};
            opr_grid *grid = NULL;
            OPR_TRY(opr_scan_read(scan, &slab, &grid, err));
            const opr_status status = visit(user, grid, y, z, err);
            opr_grid_release(&grid);
            OPR_TRY(status);
        }
    return OPR_OK;
}
