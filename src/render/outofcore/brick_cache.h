// The bricks that a renderer holds of the volumes that it pages, and the reads that fetch more.
#ifndef OPR_RENDER_OUTOFCORE_BRICK_CACHE_H
#define OPR_RENDER_OUTOFCORE_BRICK_CACHE_H

#include "render/outofcore/inbox.h"
#include "render/outofcore/paged_grid.h"
#include "render/outofcore/plan.h"

enum { OPR_POOLS = 3 }; // for voxels of 1, 2 and 4 bytes

typedef struct opr_brick_cache {
    opr_pool pools[OPR_POOLS];
    opr_paged_grid grids[OPR_MAX_NEEDS];
    opr_inbox *inbox;
    pid_t process;
    uint32_t pending, most_pending; // orders whose deliveries have yet to be taken
    uint64_t render;                // counts them, from 1
    uint64_t failed_render;         // the last that a failed read ended

    // Of the render at hand.
    opr_paged_grid *of_need[OPR_MAX_NEEDS]; // NULL for a grid that is held whole
    bool is_outdated; // some grid's ranges have been widened, so the picture must begin again
    uint64_t drawn, loaded;
} opr_brick_cache;

// The page tables that one stage reads.
typedef struct opr_tables_in_use {
    opr_paged_grid *grids[OPR_MAX_NEEDS];
    int levels[OPR_MAX_NEEDS];
    int count;
} opr_tables_in_use;

opr_status opr_brick_cache_create(opr_brick_cache **out, opr_error *err);

// Both accept NULL. The first gives up all bricks and the pools' memory. Instances may still point
// to the tables' entries, which is why the cache itself stays.
void opr_brick_cache_empty(opr_brick_cache *self, opr_device *device);
void opr_brick_cache_destroy(opr_brick_cache *self, opr_device *device);

// Opens what the scene pages, and closes all else. It may be called again within a render, and
// must be once the cache is outdated. End the render even if this fails.
opr_status opr_brick_cache_arrange(opr_brick_cache *self, opr_device *device,
                                   const opr_scene *scene, const opr_plan *plan, opr_error *err);
void opr_brick_cache_end_render(opr_brick_cache *self);

// Takes the rays' marks, so that bricks in use stay. `crowding` is the largest share of a pool that
// the stalled rays want at once.
opr_status opr_brick_cache_collect(opr_brick_cache *self, opr_device *device,
                                   const opr_tables_in_use *tables, double *crowding,
                                   opr_error *err);

#endif
