// Small boxes of a volume that is not held: of any channel and level, through its chunk cache.
#ifndef OPR_CORE_PARTS_H
#define OPR_CORE_PARTS_H

#include "core/grid_cache.h"

typedef struct opr_part_source {
    int channel, frame, level;
    double missing[2]; // the stored values that stand for none; of a derived channel's components
} opr_part_source;

// For level 0. This reads the volume's overview, unless it has that already.
opr_status opr_part_source_of(const opr_volume *volume, int channel, int frame,
                              opr_part_source *out, opr_error *err);

// The voxels stay as they are stored, and `stored` has their own ranges, for opr_grid_fit().
// Threads: any.
opr_status opr_read_part(const opr_volume *volume, const opr_part_source *from,
                         const opr_grid_region *box, opr_grid **out, opr_error *err);

// As opr_chunks_request().
bool opr_request_part(const opr_volume *volume, const opr_part_source *from,
                      const opr_grid_region *box);

// ---- For sampling on the host ----

// A grid, and where the centres of its voxels lie among those of level 0.
typedef struct opr_placed_grid {
    opr_grid *grid; // release it
    double first[3], spacing[3];
} opr_placed_grid;

// Without a grid.
opr_placed_grid opr_place_level(const opr_level *level);

// What opr_volume_grid() gives, and a part that has been converted by its own range.
opr_status opr_place_kept(const opr_volume *volume, int channel, int frame, opr_placed_grid *out,
                          opr_error *err);
opr_status opr_place_part(const opr_volume *volume, const opr_part_source *from,
                          const opr_grid_region *box, opr_placed_grid *out, opr_error *err);

#endif
