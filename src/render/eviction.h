// Which entries of the voxel cache a scene gets. All others are freed.
#ifndef OPR_RENDER_EVICTION_H
#define OPR_RENDER_EVICTION_H

#include "render/cache_entry.h"

// `assigned` starts as NULLs. An entry may still hold another grid.
void opr_assign_entries(opr_voxel_cache *cache, opr_device *device, const opr_grid_needs *needs,
                        opr_cache_entry *assigned[OPR_MAX_NEEDS]);

#endif
