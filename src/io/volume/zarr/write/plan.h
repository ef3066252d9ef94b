// The shape of the pyramid to write, and how its writer shares out the memory budget.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_PLAN_H
#define OPR_IO_VOLUME_ZARR_WRITE_PLAN_H

#include "io/common/support.h"

// A shard is one chunk deep, so that a source that is read forwards completes one after another.
enum { OPR_ZARR_CHUNK_SIDE = 64, OPR_ZARR_SHARD_SIDE = 1024 };

// One level, along x, y and z. A chunk is shorter where the level is.
typedef struct opr_zarr_grid {
    int64_t size[3], chunk[3], shard[3];
    int64_t scale[3]; // voxels of level 0 in one of its own; a power of 2
} opr_zarr_grid;

typedef struct opr_zarr_plan {
    const opr_volume_params *header;
    opr_zarr_grid levels[OPR_MAX_LEVELS];
    int level_count;

    size_t item, chunk_bytes; // the largest chunk's
    size_t batch;             // chunks that are encoded at a time
    int threads;
    uint64_t source_bytes; // for voxels that have been read, and wait to be encoded

    _Alignas(double) char fill[8]; // the value of chunks that are left out
} opr_zarr_plan;

// Leaves the fill value at 0.
opr_zarr_plan opr_zarr_plan_for(const opr_volume_params *header, uint64_t memory_budget);

static inline size_t opr_box_voxels(const int64_t size[3])
{
    return (size_t)(size[0] * size[1] * size[2]);
}

static inline int64_t opr_zarr_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

// How many tiles of this shape cover a box, and one of them, cut to the box. They count x fastest.
size_t opr_tile_count(const opr_region *box, const int64_t shape[3]);
opr_region opr_tile_at(const opr_region *box, const int64_t shape[3], size_t index);

static inline bool opr_is_uniform(const void *voxels, size_t count, size_t item)
{
    return !memcmp(voxels, (const char *)voxels + item, (count - 1) * item);
}

void opr_repeat_voxel(void *voxels, size_t count, const void *value, size_t item);

#endif
