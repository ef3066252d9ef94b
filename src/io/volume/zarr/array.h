// A Zarr array of either version, and the volume that it holds.
#ifndef OPR_IO_VOLUME_ZARR_ARRAY_H
#define OPR_IO_VOLUME_ZARR_ARRAY_H

#include "io/volume/zarr/codecs.h"
#include "io/volume/zarr/node.h"

enum { OPR_ZARR_AXES = 5, OPR_ZARR_ENTRY_BYTES = 16 };

// The arrays are indexed by the Zarr array's own dimensions. `stride` counts elements, and
// `index_stride` counts entries of a shard's index.
typedef struct opr_zarr_array {
    int rank;
    int64_t shape[OPR_ZARR_AXES];
    opr_type type;
    bool is_half;                  // floats, read as OPR_U16
    _Alignas(double) char fill[8]; // in the host's byte order

    int64_t chunk[OPR_ZARR_AXES], stride[OPR_ZARR_AXES];
    size_t chunk_bytes;
    opr_zarr_codecs codecs;

    int64_t file_shape[OPR_ZARR_AXES]; // a shard's, or else a chunk's
    bool key_prefix;                   // whether chunk keys start with "c"
    char separator;

    bool sharded, index_first;
    int64_t index_stride[OPR_ZARR_AXES];
    size_t index_bytes;
    opr_zarr_codecs index_codecs;
} opr_zarr_array;

opr_status opr_zarr_array_shape(const opr_zarr_node *node, opr_zarr_array *array, opr_error *err);

// Reads everything, the shape included.
opr_status opr_zarr_array_parse(const opr_input *input, const opr_zarr_node *node,
                                opr_zarr_array *array, opr_error *err);

// The frames of one channel that lie in the same chunks, decoded.
typedef struct opr_zarr_batch {
    char *voxels; // NULL for none
    int channel, first_frame, frames;
} opr_zarr_batch;

typedef struct opr_zarr_volume {
    opr_zarr_batch batches[OPR_MAX_INSTANCES]; // by channel, wrapping around
    opr_archive *archive;                      // NULL for a folder
    char *folder;                              // of the array; ends in a slash
    size_t root_size; // the length of the prefix of `folder` that messages omit
    opr_zarr_array array;
    int dimension[OPR_ZARR_AXES]; // the dimension of x, y, z, channel and frame, or -1
    opr_progress progress;
} opr_zarr_volume;

// The opr_read_fn of such a volume.
opr_status opr_zarr_read(void *user, const opr_region *region, void *voxels, opr_error *err);

// Fills in the header and its volume from one entry of a group's "multiscales", or with `entry`
// NULL from a plain array.
opr_status opr_zarr_open_image(const opr_input *input, const opr_zarr_node *node,
                               const json_t *entry, int level, opr_volume_params *header,
                               opr_error *err);

// The elements in the finest level of such an entry; 0 where that cannot be told.
double opr_zarr_image_size(const opr_zarr_node *group, const json_t *entry);

#endif
