// The renderer's state, shared by the whole march and the one in blocks.
#ifndef OPR_RENDER_RENDERER_H
#define OPR_RENDER_RENDERER_H

#include "render/frame.h"
#include "render/lighting.h"
#include "render/plan.h"

struct opr_renderer {
    opr_device *device;
    opr_renderer_info info;
    opr_error passed_over; // why the preferred back end does not run

    opr_budget budget;
    opr_holdings holdings;
    opr_part parts[OPR_MAX_INSTANCES];
    opr_lighting_state lighting;
    bool reversed_z;
    opr_render_stats of_blocks; // if the last render had any
    int coarseness;
};

// A march that is ready to run, until the next is prepared.
typedef struct opr_prepared {
    opr_job job;
    opr_held held;
    opr_scene_space space;
} opr_prepared;

// Loads those regions of a resolved scene.
opr_status opr_prepare(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                       const opr_selection *regions, opr_prepared *out, opr_error *err);

opr_status opr_check_splitting(const opr_scene *scene, const opr_target *target,
                               const opr_plan *plan, opr_error *err);
opr_status opr_draw_blocks(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                           const opr_plan *plan, opr_error *err);

#endif
