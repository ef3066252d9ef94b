// Parts of a volume as grids of their own: for passes over one that is too large to hold, and for
// drawing one in blocks or at a coarser level.
#ifndef OPR_CORE_PIECES_H
#define OPR_CORE_PIECES_H

#include "core/volume.h"

// A box of voxels, or with a `stride` above 1 every so-manieth voxel of all of them.
typedef struct opr_piece {
    int origin[3], size[3];
    int stride;
} opr_piece;

opr_piece opr_whole_piece(const opr_volume *volume, int stride);
bool opr_piece_is_whole(const opr_volume *volume, const opr_piece *piece);

static inline size_t opr_piece_voxels(const opr_piece *piece)
{
    return (size_t)piece->size[0] * (size_t)piece->size[1] * (size_t)piece->size[2];
}

// The voxel along an axis that one of a coarser level takes its value from.
static inline int opr_coarse_source(int index, int stride, int size)
{
    const int middle = index * stride + stride / 2;
    return middle < size ? middle : size - 1;
}

// The stride of the overview that a streamed volume keeps, and 1 for any other.
int opr_volume_coarseness(const opr_volume *volume);

// The piece has the type, scale and range of the whole. Its stride must be 1, or a multiple of the
// volume's coarseness.
opr_status opr_volume_piece(const opr_volume *volume, int channel, int frame,
                            const opr_piece *piece, opr_grid **out, opr_error *err);

// `slab` has whole rows, and follows on from the last without a gap. It starts at this y and z.
typedef opr_status opr_visit_fn(void *user, const opr_grid *slab, int y, int z, opr_error *err);

typedef struct opr_scan {
    const opr_volume *volume;
    int channel, frame;
    const opr_grid *kept; // what opr_volume_grid() gives; if NULL, slabs stay as they are stored
    bool alone;           // take all of it, and not only this member's share of a team's
} opr_scan;

// Visits every voxel. A volume that is held whole is one slab.
opr_status opr_scan_run(const opr_scan *scan, opr_visit_fn *visit, void *user, opr_error *err);

#endif
