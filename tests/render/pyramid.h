// A pyramid whose voxels come from a formula, and that counts and can spoil its reads.
#ifndef TESTS_RENDER_PYRAMID_H
#define TESTS_RENDER_PYRAMID_H

#include "support/fixtures.h"

#include <stdatomic.h>

typedef struct pyramid {
    int64_t side; // of level 0, a power of two. It fills the cube from -1 to 1.
    opr_type type;
    int channels, frames;
    bool keeps_level;
    uint64_t budget;
    const opr_team *team;

    // For the centre of a voxel, in the cube. A region gives its channel, frame and level.
    double (*value)(const double p[3], const opr_region *of);

    atomic_size_t chunks_read[OPR_MAX_LEVELS];
    _Atomic double lowest_z;     // of any voxel of level 0 that was read
    atomic_bool fails, is_stuck; // for all levels but the coarsest ones
    atomic_int reads_stuck;
} pyramid;

enum { PYRAMID_CHUNK = 16 };

// Of its levels from `first` on, down to 16 voxels a side.
opr_volume *pyramid_open(pyramid *self, int first);

// One level, held whole.
opr_volume *pyramid_level(const pyramid *self, int level);

size_t pyramid_reads(pyramid *self); // of chunks, since the last call

#endif
