#include "core/pieces.h"

#include "core/derived.h"
#include "core/memory.h"
#include "core/team.h"
#include "util/common.h"

// Of a streamed volume's budget. Larger slabs would be no faster.
enum {
    OVERVIEW_SHARE = 16,
    SLAB_SHARE = 8,
    MOST_OVERVIEW_BYTES = 256 << 20,
    MOST_SLAB_BYTES = 512 << 20
};

opr_piece opr_whole_piece(const opr_volume *volume, int stride)
{
    opr_piece whole = {.stride = stride};
    for (int axis = 0; axis < 3; axis++)
        whole.size[axis] = (int)((opr_volume_header(volume)->size[axis] + stride - 1) / stride);
    return whole;
}

bool opr_piece_is_whole(const opr_volume *volume, const opr_piece *piece)
{
    const opr_piece whole = opr_whole_piece(volume, 1);
    return memcmp(piece, &whole, sizeof whole) == 0;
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
        const opr_piece overview = opr_whole_piece(volume, stride);
        const size_t voxels = opr_piece_voxels(&overview);
        if (voxels == 1 || voxels * opr_type_size(header->type) <= most)
            return stride;
    }
    return 1;
}

static opr_status read_stored(const opr_volume *volume, int channel, int frame,
                              const opr_piece *piece, opr_grid **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(volume);
    opr_region region = {.channel = channel, .frame = frame};
    for (int axis = 0; axis < 3; axis++) {
        region.origin[axis] = piece->origin[axis];
        region.size[axis] = header.size[axis] = piece->size[axis];
    }
    const size_t bytes = opr_piece_voxels(piece) * opr_type_size(header.type);
    void *voxels = opr_allocate_large(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the voxels");
    const opr_status status = opr_volume_read(volume, &region, voxels, err);
    if (status == OPR_OK)
        return opr_grid_wrap(&header, voxels, voxels, out, err);
    free(voxels);
    return status;
}

static opr_status read_brightness(const opr_volume *volume, int frame, const opr_piece *piece,
                                  opr_grid **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(volume);
    for (int axis = 0; axis < 3; axis++)
        header.size[axis] = piece->size[axis];
    opr_grid *colors[3] = {NULL, NULL, NULL};
    opr_status status = OPR_OK;
    for (int c = 0; c < 3 && status == OPR_OK; c++)
        status = read_stored(volume, c, frame, piece, &colors[c], err);
    if (status == OPR_OK)
        status = opr_grid_of_brightness(
            &header, (const opr_grid *const[]){colors[0], colors[1], colors[2]}, out, err);
    for (int c = 0; c < 3; c++)
        opr_grid_release(&colors[c]);
    return status;
}

static opr_status read_piece(const opr_scan *from, const opr_piece *piece, opr_grid **out,
                             opr_error *err)
{
    OPR_TRY(from->channel == OPR_CHANNEL_RGB
                ? read_brightness(from->volume, from->frame, piece, out, err)
                : read_stored(from->volume, from->channel, from->frame, piece, out, err));
    if (from->kept)
        opr_grid_fit(*out, from->kept->stored);
    return OPR_OK;
}

static opr_status copy_piece(const opr_grid *from, const opr_piece *piece, int stride,
                             opr_grid **out, opr_error *err)
{
    const size_t width = opr_type_size(from->type), row_bytes = (size_t)piece->size[0] * width;
    char *voxels = opr_allocate_large(opr_piece_voxels(piece) * width);
    if (!voxels)
        return opr_fail_memory(err, opr_piece_voxels(piece) * width, "the voxels");
#pragma omp parallel for collapse(2) if (opr_piece_voxels(piece) > 1 << 18)
    for (int z = 0; z < piece->size[2]; z++)
        for (int y = 0; y < piece->size[1]; y++)
            opr_grid_copy_row(
                from, piece->origin[0],
                piece->origin[1] + opr_coarse_source(y, stride, from->size[1]),
                piece->origin[2] + opr_coarse_source(z, stride, from->size[2]), piece->size[0],
                stride, voxels + ((size_t)z * (size_t)piece->size[1] + (size_t)y) * row_bytes);
    return opr_grid_like(from, piece->size, voxels, out, err);
}

opr_status opr_volume_piece(const opr_volume *volume, int channel, int frame,
                            const opr_piece *piece, opr_grid **out, opr_error *err)
{
    opr_grid *kept = NULL;
    OPR_TRY(opr_volume_grid_anywhere(volume, channel, frame, &kept, err));
    const int coarseness = opr_volume_coarseness(volume);
    const opr_piece held = opr_whole_piece(volume, coarseness);
    opr_status status = OPR_OK;
    if (memcmp(piece, &held, sizeof held) == 0 && !opr_volume_header(volume)->team)
        *out = opr_grid_retain(kept);
    else if (!opr_volume_header(volume)->team && (piece->stride > 1 || coarseness == 1))
        status = copy_piece(kept, piece, piece->stride / coarseness, out, err);
    else
        status = read_piece(&(opr_scan){volume, channel, frame, .kept = kept}, piece, out, err);
    opr_grid_release(&kept);
    return status;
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
            const opr_piece slab = {{0, y, z},
                                    {(int)header->size[0], y + rows < height ? rows : height - y,
                                     z + slices < end ? slices : end - z},
                                    1};
            opr_grid *grid = NULL;
            OPR_TRY(read_piece(scan, &slab, &grid, err));
            const opr_status status = visit(user, grid, y, z, err);
            opr_grid_release(&grid);
            OPR_TRY(status);
        }
    return OPR_OK;
}
