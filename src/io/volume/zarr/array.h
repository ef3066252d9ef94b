// A Zarr array of either version.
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
    bool is_empty; // it has no chunk at all

    bool sharded, index_first;
    int64_t index_stride[OPR_ZARR_AXES];
    size_t index_bytes;
    opr_zarr_codecs index_codecs;
} opr_zarr_array;

opr_status opr_zarr_array_shape(const opr_zarr_node *node, opr_zarr_array *array, opr_error *err);

// Reads everything, the shape included.
opr_status opr_zarr_array_parse(const opr_zarr_node *node, opr_zarr_array *array, opr_error *err);

#endif
