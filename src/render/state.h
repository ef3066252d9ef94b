// What an opr_renderer keeps from one render to the next.
#ifndef OPR_RENDER_STATE_H
#define OPR_RENDER_STATE_H

#include "render/light_volume.h"
#include "render/outofcore/plan.h"

// While picking, a render is unlit, and may leave some instances out.
typedef struct opr_probe {
    bool is_on;
    unsigned hidden; // a bit for each
} opr_probe;

struct opr_renderer {
    opr_device *device;
    opr_integrator integrator;
    int threads; // 0 for the caller's number
    opr_renderer_info info;
    opr_error passed_over; // why the preferred back end does not run

    opr_budget budget;
    opr_voxel_cache voxels;
    struct opr_brick_cache *bricks; // NULL until a scene is paged
    opr_instances instances;
    opr_light_cache light;
    opr_kernel_instance kernel_instances[OPR_MAX_INSTANCES];

    opr_buffer coarse; // a downscaled picture in host memory
    opr_probe probe;

    // Of the last render.
    bool reversed_z, is_linear;
    double ranges[OPR_MAX_INSTANCES][2]; // of the instances' data values
    opr_render_stats paged;              // its levels, and if it had several launches all the rest
};

#endif
