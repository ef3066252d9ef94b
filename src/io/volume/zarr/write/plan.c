#include "io/volume/zarr/write/plan.h"

#include <math.h>

static int64_t tiles_along(int64_t size, int64_t side)
{
    return (size + side - 1) / side;
}

static void set_chunks(opr_zarr_grid *grid)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = grid->size[axis];
        const int64_t chunk = grid->chunk[axis] = opr_zarr_lesser(size, OPR_ZARR_CHUNK_SIDE);
        grid->shard[axis] =
            axis == 2 ? chunk
                      : opr_zarr_lesser(tiles_along(size, chunk) * chunk, OPR_ZARR_SHARD_SIDE);
    }
}

// An axis waits while its voxels are about twice as long as the shortest, or more, unless it needs
// all the levels that are left. Returns false once a level fits in one chunk.
static bool halve(opr_zarr_grid *grid, const double spacing[3], int levels_left)
{
    double shortest = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (grid->size[axis] > OPR_ZARR_CHUNK_SIDE)
            shortest = fmin(shortest, spacing[axis] * (double)grid->scale[axis]);
    if (isinf(shortest))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_due = grid->size[axis] > (int64_t)OPR_ZARR_CHUNK_SIDE << (levels_left - 1);
        if (grid->size[axis] > 1 &&
            (is_due || spacing[axis] * (double)grid->scale[axis] < 1.9 * shortest)) {
            grid->size[axis] = tiles_along(grid->size[axis], 2);
            grid->scale[axis] *= 2;
        }
    }
    return true;
}

// Half of the budget is for the source, a quarter for encoded chunks, and a quarter for the
// threads. Each of those holds a chunk, the eight that it is made from, and the codec's buffers.
static void share_budget(opr_zarr_plan *self, uint64_t budget)
{
    enum { CHUNKS_OF_A_THREAD = 12, CODEC_BYTES = 2 << 20 };
    const uint64_t batch = budget / 4 / self->chunk_bytes;
    const uint64_t threads = budget / 4 / (CHUNKS_OF_A_THREAD * self->chunk_bytes + CODEC_BYTES);
    const opr_zarr_grid *finest = self->levels;
    self->batch =
        opr_min(batch ? batch : 1, opr_box_voxels(finest->shard) / opr_box_voxels(finest->chunk));
    self->threads = (int)opr_min(threads ? threads : 1, (uint64_t)opr_thread_count());
    self->source_bytes = budget / 2;
}

opr_zarr_plan opr_zarr_plan_for(const opr_volume_params *header, uint64_t memory_budget)
{
    opr_zarr_plan self = {header, .item = opr_type_size(header->type)};
    opr_zarr_grid grid = {.scale = {1, 1, 1}};
    memcpy(grid.size, header->size, sizeof grid.size);
    do {
        set_chunks(&grid);
        self.levels[self.level_count++] = grid;
    } while (self.level_count < OPR_MAX_LEVELS &&
             halve(&grid, header->spacing_mm, OPR_MAX_LEVELS - self.level_count));
    self.chunk_bytes = opr_box_voxels(self.levels->chunk) * self.item;
    share_budget(&self, memory_budget);
    return self;
}

size_t opr_tile_count(const opr_region *box, const int64_t shape[3])
{
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *= (size_t)tiles_along(box->size[axis], shape[axis]);
    return count;
}

opr_region opr_tile_at(const opr_region *box, const int64_t shape[3], size_t index)
{
    opr_region tile = *box;
    for (int axis = 0; axis < 3; axis++) {
        const size_t count = (size_t)tiles_along(box->size[axis], shape[axis]);
        const int64_t offset = (int64_t)(index % count) * shape[axis];
        tile.origin[axis] += offset;
        tile.size[axis] = opr_zarr_lesser(shape[axis], box->size[axis] - offset);
        index /= count;
    }
    return tile;
}

void opr_repeat_voxel(void *voxels, size_t count, const void *value, size_t item)
{
    const size_t bytes = count * item;
    if (count)
        memcpy(voxels, value, item);
    for (size_t done = item; done < bytes; done *= 2)
        memcpy((char *)voxels + done, voxels, opr_min(done, bytes - done));
}
