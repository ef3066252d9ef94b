// Transects: a few straight lines of voxels through a grid, as a sample of how its values change
// along a ray. Their places depend on the size alone, so a volume gives the same ones whether it is
// whole, streamed, shared by a team or on a device.
#ifndef OPR_CORE_TRANSECTS_H
#define OPR_CORE_TRANSECTS_H

#include "core/grid.h"

enum {
    OPR_TRANSECTS = 144,   // along x, y and z in turn; any first few are spread evenly
    OPR_TRANSECT_ROWS = 5, // the line itself, then those before and after it on each next axis
    OPR_ROWS = OPR_TRANSECTS * OPR_TRANSECT_ROWS,
};

typedef struct opr_row {
    int first[3], axis, length;
} opr_row;

// It lies in one allocation, for free().
typedef struct opr_transects {
    uint64_t serial; // changes with the voxels
    opr_row rows[OPR_ROWS];
    int pitch;      // from one row's voxels to the next
    float voxels[]; // as the grid holds them
} opr_transects;

// For a grid of this size, with zeros for voxels.
opr_status opr_transects_create(const int size[3], opr_transects **out, opr_error *err);

static inline size_t opr_transects_count(const opr_transects *self)
{
    return (size_t)OPR_ROWS * (size_t)self->pitch;
}

// Takes what it needs from a part of the grid, on the host, that begins at `origin`.
void opr_transects_add(opr_transects *self, const opr_grid *part, const int origin[3]);

// Lists what opr_transects_add() would copy, with `from` and `stride` in the unit of `strides`.
// Returns how many runs there are. Whoever copies them sets a new serial.
int opr_transects_find(const opr_transects *self, const int origin[3], const int size[3],
                       const int64_t strides[3], opr_voxel_run runs[OPR_ROWS]);

// Gives each member what the others have added.
opr_status opr_transects_share(opr_transects *self, const opr_team *team, opr_error *err);

#endif
