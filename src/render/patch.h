// Brings a cached grid up to date after regions of its volume have changed, by loading only those.
#ifndef OPR_RENDER_PATCH_H
#define OPR_RENDER_PATCH_H

#include "render/cache_entry.h"

// If an entry holds an older state of the needed grid and can be patched, it holds the needed one
// afterwards. Otherwise the grid has to be loaded whole.
opr_status opr_patch_cache(opr_voxel_cache *cache, opr_device *device, const opr_grid_need *need,
                           opr_error *err);

#endif
