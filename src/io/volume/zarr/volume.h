// The volume that an image or a plain array holds.
#ifndef OPR_IO_VOLUME_ZARR_VOLUME_H
#define OPR_IO_VOLUME_ZARR_VOLUME_H

#include "io/volume/zarr/shards.h"

// The frames of one channel that lie in the same chunks, decoded.
typedef struct opr_zarr_batch {
    char *voxels; // NULL for none
    int channel, first_frame, frames;
} opr_zarr_batch;

// The array behind one level.
typedef struct opr_zarr_level {
    char *folder; // ends in a slash
    opr_zarr_array array;
    opr_zarr_indices *indices; // NULL without shards
} opr_zarr_level;

typedef struct opr_zarr_volume {
    opr_archive *archive;         // NULL for a folder
    size_t root_size;             // the length of the prefix of a folder that messages omit
    int dimension[OPR_ZARR_AXES]; // the dimension of x, y, z, channel and frame, or -1
    opr_progress progress;

    // From the level that was opened to the coarsest. The header points to `levels`.
    opr_zarr_level stored[OPR_MAX_LEVELS];
    opr_level levels[OPR_MAX_LEVELS];

    pthread_mutex_t batch_lock;
    opr_zarr_batch batches[OPR_MAX_INSTANCES]; // by channel, wrapping around
} opr_zarr_volume;

// The opr_read_fn of such a volume. Calls may overlap.
opr_status opr_zarr_read(void *user, const opr_region *region, void *voxels, opr_error *err);

// Fills in the header and its volume from one entry of a group's "multiscales", or with `entry`
// NULL from a plain array.
opr_status opr_zarr_open_image(const opr_input *input, const opr_zarr_node *node,
                               const json_t *entry, int level, opr_volume_params *header,
                               opr_error *err);

#endif
