// The buffers of a paged render, in the back end's memory: each ray's state between passes, and
// a copy of the depths and layers that every pass reads.
#ifndef OPR_RENDER_OUTOFCORE_SAVED_RAYS_H
#define OPR_RENDER_OUTOFCORE_SAVED_RAYS_H

#include "kernels/paging/saved_ray.h"
#include "render/backend/backend.h"

typedef struct opr_saved_rays {
    int buffers; // of depth: each has rays and a target of its own
    opr_target targets[OPR_MAX_DEPTHS];
    void *of[OPR_MAX_DEPTHS]; // the second follows the first in memory
    opr_ray_progress *progress[OPR_MAX_DEPTHS];
    size_t rays;       // in each of those
    int record_bytes;  // of one ray, with its instances
    opr_buffer inputs; // all the depths and layers that the targets point to
} opr_saved_rays;

// The memory is the back end's, and lasts until the next render.
opr_status opr_saved_rays_create(opr_saved_rays *self, opr_device *device, const opr_scene *scene,
                                 const opr_target *target, opr_error *err);

#endif
