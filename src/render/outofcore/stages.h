// Draws a paged scene, stage by stage from the eye. kernels/paging/ has the rays' side.
//
// In each stage, rays march until they meet an absent page. For a finished picture its brick is
// then loaded, and they go on; so the pool needs room only for the bricks at which rays wait. In a
// preview they go on at once in the next stage, at a coarser level.
#ifndef OPR_RENDER_OUTOFCORE_STAGES_H
#define OPR_RENDER_OUTOFCORE_STAGES_H

#include "render/outofcore/detail.h"
#include "render/state.h"

// Refuses, by name, what cannot be paged or shared.
opr_status opr_check_paging(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                            opr_error *err);

opr_status opr_draw_paged(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                          const opr_plan *plan, const opr_stages *stages, opr_error *err);

// A team's members must draw in step, so they have no previews.
static inline bool opr_is_preview(const opr_scene *scene, const opr_plan *plan)
{
    return scene->preview && !plan->team;
}

#endif
