// The launches of a paged render: one stage's set-up, and its passes over the saved rays.
#ifndef OPR_RENDER_OUTOFCORE_LAUNCHES_H
#define OPR_RENDER_OUTOFCORE_LAUNCHES_H

#include "render/distributed/slab.h"
#include "render/outofcore/brick_cache.h"
#include "render/outofcore/detail.h"
#include "render/outofcore/saved_rays.h"
#include "render/prepare.h"

// From fetched units to data values.
typedef struct opr_to_data {
    double gain, bias;
} opr_to_data;

typedef struct opr_paged_render {
    opr_renderer *renderer;
    const opr_scene *scene;
    const opr_plan *plan;
    opr_slabs slabs;
    opr_saved_rays saved;
    opr_rectangle covered; // in whole tiles, but within the picture
    bool finds_surface;    // in every march, although only the last pass writes its depth
    opr_instance_voxels held[OPR_MAX_INSTANCES];

    // Of the stage at hand.
    const opr_stage *stage;
    opr_tables_in_use tables;
    opr_prepared ready;

    // What the saved rays are measured in. The step is 0 while there are none.
    double step_mm, height_offset;
    opr_to_data units[OPR_MAX_INSTANCES];
} opr_paged_render;

// Loads what the voxel cache holds, chooses the step by that, and finds its shadows.
opr_status opr_launch_light(opr_paged_render *self, const opr_target *target, opr_error *err);

// Aims some rays, marches them and takes their reports, at the stage at hand. The first time in a
// stage, they must be all that are covered.
typedef struct opr_round {
    uint64_t stalled; // rays
    double crowding;  // as in opr_brick_cache_collect()
} opr_round;
opr_status opr_launch_round(opr_paged_render *self, opr_rectangle pixels, bool begins_stage,
                            opr_round *out, opr_error *err);

opr_status opr_launch_layers(opr_paged_render *self, opr_error *err);
opr_status opr_launch_end(opr_paged_render *self, const opr_target *target, opr_error *err);

#endif
