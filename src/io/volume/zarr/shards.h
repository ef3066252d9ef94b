// Where the chunks of a sharded array lie. The indices of the shards used last are kept, so that
// reading one chunk does not cost reading and checking a whole index.
#ifndef OPR_IO_VOLUME_ZARR_SHARDS_H
#define OPR_IO_VOLUME_ZARR_SHARDS_H

#include "io/volume/zarr/array.h"

#include <pthread.h>

// The bytes of a chunk within a file. Both are all ones for a chunk that was never written.
typedef struct opr_zarr_extent {
    uint64_t offset, size;
} opr_zarr_extent;

static inline bool opr_zarr_is_written(opr_zarr_extent at)
{
    return at.offset != UINT64_MAX || at.size != UINT64_MAX;
}

// The kept indices of one array. Threads may share it.
typedef struct opr_zarr_indices opr_zarr_indices;

opr_status opr_zarr_indices_create(const opr_zarr_array *array, opr_zarr_indices **out,
                                   opr_error *err);
void opr_zarr_indices_destroy(opr_zarr_indices **self);

// Finds the chunk that starts at `corner`, by the array's dimensions. `file` is its shard, which
// exists at `path`, and is opened only if its index has to be read.
opr_status opr_zarr_find_in_shard(opr_zarr_indices *self, const opr_zarr_array *array,
                                  const int64_t *corner, const char *path, opr_zarr_file *file,
                                  opr_zarr_extent *at, opr_error *err);

#endif
