// Compresses the chunks of one level on all threads, and writes them to their shards in order.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_ENCODE_H
#define OPR_IO_VOLUME_ZARR_WRITE_ENCODE_H

#include "io/volume/zarr/write/draft.h"
#include "io/volume/zarr/write/plan.h"

// Blosc's settings, which the metadata repeat. Scans take about a third more room than with
// Zstandard, but decode several times as fast, and drawing waits for that.
#define OPR_ZARR_BLOSC_CODEC "lz4"
enum { OPR_ZARR_BLOSC_LEVEL = 5, OPR_ZARR_BLOSC_BLOCK = 1 << 18 };

// Where a level's voxels come from.
typedef struct opr_zarr_feed {
    void *user;

    // Optional. Announces the box that the next chunks lie in.
    opr_status (*prepare)(void *user, const opr_region *box, opr_error *err);

    // Writes a chunk's voxels, packed. Calls overlap, and each has `scratch_bytes` of its own.
    opr_status (*read)(void *user, const opr_region *chunk, void *voxels, void *scratch,
                       opr_error *err);
    size_t scratch_bytes;
} opr_zarr_feed;

typedef struct opr_zarr_encoder {
    const opr_zarr_plan *plan;
    const opr_zarr_draft *draft;
    int level;
    opr_zarr_feed feed;
    opr_progress progress; // hears how much of the level is done

    uint64_t voxels_done, chunks_written;
} opr_zarr_encoder;

opr_status opr_zarr_encode_frame(opr_zarr_encoder *self, int channel, int frame, opr_error *err);

// After all frames. A level without any chunk would pass for a failed copy, so it gets one.
opr_status opr_zarr_encode_end(opr_zarr_encoder *self, opr_error *err);

#endif
