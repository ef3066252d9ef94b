// The brick pool: slots for bricks of any level, channel and volume, with the least recently used
// given up first. Voxels of another width need another texture, so each width has its own.
#ifndef OPR_RENDER_OUTOFCORE_POOL_H
#define OPR_RENDER_OUTOFCORE_POOL_H

#include "render/backend/paging.h"

typedef struct opr_slot {
    struct opr_page_table *table; // whose page it holds; NULL if it is free
    uint32_t page;
    uint32_t older, newer;
    uint64_t render, round; // in which it was last used
} opr_slot;

// Slot 0, the brick of zeros, is never given out. It closes the ring: its newer one is the oldest.
typedef struct opr_pool {
    opr_pool_memory memory;
    opr_slot *slots;      // NULL while it is closed
    uint64_t round;       // counts the rays' reports
    uint32_t first_fresh; // the oldest of those that the newest render has used, or 0
} opr_pool;

// Close it even if this fails.
opr_status opr_pool_open(opr_pool *self, opr_device *device, opr_pool_memory wanted,
                         opr_error *err);
void opr_pool_close(opr_pool *self, opr_device *device);

// The slot to give to a new brick.
uint32_t opr_pool_choose(const opr_pool *self, uint64_t render, bool is_preview);

void opr_pool_touch(opr_pool *self, uint32_t slot, uint64_t render);
void opr_pool_free(opr_pool *self, uint32_t slot);

// How many slots, up to `most`, have not been used since that render.
uint32_t opr_pool_count_spare(const opr_pool *self, uint64_t render, uint32_t most);

#endif
