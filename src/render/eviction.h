// The voxel cache's replacement policy: which entry holds which grid, and which grid has to go.
#ifndef OPR_RENDER_EVICTION_H
#define OPR_RENDER_EVICTION_H

#include "render/cache_entry.h"

// Gives each need an entry, which may not hold its grid yet, and empties the entries for which
// there is no longer room. `assigned` starts as all NULL.
void opr_assign_entries(opr_voxel_cache *cache, opr_device *device, const opr_grid_needs *needs,
                        const opr_selection *regions, opr_cache_entry *assigned[OPR_MAX_NEEDS]);

#endif
