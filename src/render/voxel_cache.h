// The voxels that the back end holds, with their min-max grids and stored gradients. Nothing here
// depends on a transfer function, so all instances of a channel share one entry.
#ifndef OPR_RENDER_VOXEL_CACHE_H
#define OPR_RENDER_VOXEL_CACHE_H

#include "render/cache_entry.h"

// The entries that one instance reads. All but the values may be NULL.
typedef struct opr_instance_voxels {
    opr_cache_entry *values, *colors[3], *labels;
} opr_instance_voxels;

// Loads the selected grids of a resolved scene and, unless that is empty, evicts all others. The
// entries in `out` last until the next call.
opr_status opr_voxel_cache_load(opr_voxel_cache *self, opr_device *device, const opr_scene *scene,
                                const opr_selection *selection,
                                opr_instance_voxels out[OPR_MAX_INSTANCES], opr_error *err);

// Says that an entry will be lit, so that the back end may store its gradients.
opr_status opr_cache_entry_want_gradients(opr_cache_entry *entry, opr_device *device,
                                          opr_error *err);

// Frees the host's side alone. Closing the back end frees the rest.
void opr_voxel_cache_release(opr_voxel_cache *self);

#endif
