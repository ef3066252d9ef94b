// Lays out the light volume, and notices when its density is out of date.
#ifndef OPR_RENDER_LIGHT_VOLUME_H
#define OPR_RENDER_LIGHT_VOLUME_H

#include "render/instances.h"

typedef struct opr_light_cache {
    opr_light_volume light_volume;
    int allocated[4];     // the size that the back end has textures for, and their number
    uint64_t fingerprint; // of all that the density depends on
} opr_light_cache;

// Gives the kernels' instances and lamps their places in light space, and a job with shadows its
// light volume.
opr_status opr_light_cache_update(opr_light_cache *self, opr_device *device, const opr_scene *scene,
                                  const opr_target *target, const opr_scene_data *data,
                                  opr_kernel_instance *instances, bool finds_light, opr_job *job,
                                  opr_error *err);

#endif
