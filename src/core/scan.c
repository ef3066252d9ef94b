#include "core/scan.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/brightness.h"
#include "core/team.h"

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
        whole.size[axis] = (int)((opr_volume_header(volume)->size[axis] + stride - 1) / stride);
    return whole;
}

bool opr_region_is_whole(const opr_volume *volume, const opr_grid_region *region)
{
    const opr_grid_region whole = opr_whole_region(volume, 1);
    return memcmp(region, &whole, sizeof whole) == 0;
}

// A team has no use for an overview, so it is one voxel.
int opr_volume_coarseness(const opr_volume *volume)
{
    const opr_volume_params *header = opr_volume_header(volume);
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

static opr_status read_stored(const opr_volume *volume, int channel, int frame,
                              const opr_grid_region *region, opr_grid **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(volume);
    opr_region box = {.channel = channel, .frame = frame};
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] = region->origin[axis];
        box.size[axis] = header.size[axis] = region->size[axis];
    }
    const size_t bytes = opr_region_voxels(region) * opr_type_size(header.type);
    void *voxels = opr_allocate_large(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the voxels");
    const opr_status status = opr_volume_read(volume, &box, voxels, err);
    if (status == OPR_OK)
        return opr_grid_wrap(&header, voxels, voxels, out, err);
    free(voxels);
    return status;
}

static opr_status read_brightness(const opr_volume *volume, int frame,
                                  const opr_grid_region *region, opr_grid **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(volume);
    for (int axis = 0; axis < 3; axis++)
        header.size[axis] = region->size[axis];
    opr_grid *colors[3] = {NULL, NULL, NULL};
    opr_status status = OPR_OK;
    for (int c = 0; c < 3 && status == OPR_OK; c++)
        status = read_stored(volume, c, frame, region, &colors[c], err);
    if (status == OPR_OK)
        status = opr_grid_of_brightness(
            &header, (const opr_grid *const[]){colors[0], colors[1], colors[2]}, out, err);
    for (int c = 0; c < 3; c++)
        opr_grid_release(&colors[c]);
    return status;
}

opr_status opr_scan_read(const opr_scan *from, const opr_grid_region *region, opr_grid **out,
                         opr_error *err)
{
    OPR_TRY(from->channel == OPR_CHANNEL_RGB
                ? read_brightness(from->volume, from->frame, region, out, err)
                : read_stored(from->volume, from->channel, from->frame, region, out, err));
    if (from->kept)
        opr_grid_fit(*out, from->kept->stored);
    return OPR_OK;
}

opr_status opr_scan_run(const opr_scan *scan, opr_visit_fn *visit, void *user, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(scan->volume);
    if (!header->streamed)
        return visit(user, scan->kept, 0, 0, err);
    const opr_team *team = scan->alone ? NULL : header->team;
    const int height = (int)header->size[1],
              end = opr_team_share(team, opr_team_rank(team) + 1, header->size[2]);
    const uint64_t share =
        header->memory_budget / SLAB_SHARE / (scan->channel == OPR_CHANNEL_RGB ? 7 : 1);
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
