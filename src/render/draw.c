#include "render/draw.h"

#include "render/outofcore/blocks.h"
#include "render/prepare.h"
#include "render/simple.h"

opr_status opr_draw(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                    opr_error *err)
{
    opr_device *device = self->device;
    opr_plan plan;
    self->of_blocks = (opr_render_stats){0};
    self->coarseness = 0;
    OPR_TRY(opr_plan_scene(&self->budget, device, scene, &plan, err));
    if (self->integrator == OPR_INTEGRATOR_SIMPLE)
        OPR_TRY(opr_check_simple(scene, target, &plan, err));
    device->gradient_room = plan.is_split ? 0 : plan.room;
    opr_selection regions = opr_select_whole(scene);
    if (plan.is_split) {
        OPR_TRY(opr_check_splitting(scene, target, &plan, err));
        if (scene->display == OPR_DISPLAY_DEPTH)
            regions = opr_select_least(&plan, scene);
        else if (scene->preview && !plan.team)
            regions = opr_select_coarse(&plan, device, scene);
        else
            return opr_draw_blocks(self, scene, target, &plan, err);
    }
    for (size_t i = 0; i < scene->instance_count; i++)
        if (regions.values[i].stride > 1 && regions.values[i].stride > self->coarseness)
            self->coarseness = regions.values[i].stride;
    opr_prepared ready;
    OPR_TRY(opr_prepare(self, scene, target, &regions, &ready, err));
    if (scene->cancel && scene->cancel(scene->cancel_user))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    return device->ops->march(device, &ready.job, scene, target, err);
}
