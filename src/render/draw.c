#include "render/draw.h"

#include "core/team.h"
#include "render/outofcore/brick_cache.h"
#include "render/outofcore/stages.h"
#include "render/prepare.h"
#include "render/simple.h"

static opr_status draw_held(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                            const opr_plan *plan, opr_error *err)
{
    opr_instance_voxels voxels[OPR_MAX_INSTANCES];
    opr_prepared ready;
    OPR_TRY(opr_voxel_cache_load(&self->voxels, self->device, scene, &plan->held, voxels, err));
    OPR_TRY(opr_prepare(self, scene, target, voxels, true, &ready, err));
    if (scene->cancel && scene->cancel(scene->cancel_user))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    return self->device->ops->march(self->device, &ready.job, scene, target, err);
}

static opr_status draw_large(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                             opr_plan *plan, opr_error *err)
{
    OPR_TRY(opr_check_paging(scene, target, plan, err));
    if (scene->display == OPR_DISPLAY_DEPTH)
        return draw_held(self, scene, target, plan, err);
    bool is_agreed = true; // members' default budgets differ
    OPR_TRY(opr_team_compare(plan->team, plan->fits, &is_agreed, err));
    plan->fits &= is_agreed;

    opr_stages stages;
    OPR_TRY(opr_choose_stages(scene, target, plan, opr_is_preview(scene, plan), &stages, err));
    self->paged.finest_level = OPR_MAX_LEVELS;
    const bool is_held = opr_stage_is_held(stages.list, scene);
    if (is_held)
        opr_note_stage(stages.list, scene, plan, true, &self->paged);
    const opr_status status = is_held ? draw_held(self, scene, target, plan, err)
                                      : opr_draw_paged(self, scene, target, plan, &stages, err);
    if (self->paged.finest_level > self->paged.coarsest_level) // only labels are paged
        self->paged.finest_level = 0;
    return status;
}

opr_status opr_draw(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                    opr_error *err)
{
    opr_plan plan;
    self->paged = (opr_render_stats){0};
    OPR_TRY(opr_plan_scene(&self->budget, self->device, scene, &plan, err));
    if (self->integrator == OPR_INTEGRATOR_SIMPLE)
        OPR_TRY(opr_check_simple(scene, target, &plan, err));
    self->device->gradient_room = plan.gradient_room;
    if (plan.reason)
        return draw_large(self, scene, target, &plan, err);
    if (scene->instance_count)
        opr_brick_cache_empty(self->bricks, self->device);
    return draw_held(self, scene, target, &plan, err);
}
