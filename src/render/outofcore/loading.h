// Gets the bricks that rays want. Background threads read and decode them while the renderer's own
// thread uploads those that have come.
#ifndef OPR_RENDER_OUTOFCORE_LOADING_H
#define OPR_RENDER_OUTOFCORE_LOADING_H

#include "render/outofcore/brick_cache.h"

// Waits until all have come, the cache is outdated, or the scene cancels.
opr_status opr_load_wanted(opr_brick_cache *cache, opr_device *device,
                           const opr_tables_in_use *tables, const opr_scene *scene, opr_error *err);

// These two are for a preview, and never wait. They leave alone the bricks that it has just used.
// A failed read is noted, and its page stays absent until a finished picture needs it.
opr_status opr_order_wanted(opr_brick_cache *cache, const opr_tables_in_use *tables,
                            opr_error *err);
opr_status opr_take_arrivals(opr_brick_cache *cache, opr_device *device, opr_error *err);

#endif
