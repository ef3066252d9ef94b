// The renderer: checks a request, brings the back end's data up to date, and marches.
#include "render/renderer.h"

#include "base/common.h"
#include "core/filter.h"
#include "render/parts.h"
#include "render/request.h"

#include <math.h>
#include <stdlib.h>

// In order of preference.
static const opr_backend_ops *const backends[] = {&opr_cuda_backend, &opr_cpu_backend};

const char *opr_backend_name(opr_backend backend)
{
    static const char *const names[] = {"auto", "cuda", "cpu"};
    return (size_t)backend < OPR_COUNT(names) ? names[backend] : NULL;
}

opr_status opr_renderer_create(const opr_renderer_params *params, opr_renderer **out,
                               opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_renderer_create: `out` is NULL");
    *out = NULL;
    opr_renderer_params p = {0};
    if (params)
        OPR_TRY(OPR_STRUCT_IN(opr_renderer_params, &p, params, err));
    if (!opr_backend_name(p.backend))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "back end %d is unknown", (int)p.backend);
    opr_renderer *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a renderer");

    for (size_t i = 0; i < OPR_COUNT(backends) && !self->device; i++)
        if (p.backend == OPR_BACKEND_AUTO || p.backend == backends[i]->backend)
            backends[i]->open(&p, &self->device, &self->passed_over);
    if (!self->device) {
        const opr_error why = self->passed_over;
        free(self);
        return OPR_FAIL(err, why.status, "%s", why.message);
    }
    self->budget.given = p.memory_budget;
    const char *automatic =
        self->passed_over.status ? self->passed_over.message : "a CUDA device is present";
    self->info = (opr_renderer_info){
        .backend = self->device->ops->backend,
        .cuda_device = self->device->cuda_ordinal,
        .device = self->device->name,
        .reason = p.backend == OPR_BACKEND_AUTO ? automatic : "it was asked for",
    };
    *out = self;
    return OPR_OK;
}

void opr_renderer_destroy(opr_renderer **renderer)
{
    if (!renderer || !*renderer)
        return;
    opr_renderer *self = *renderer;
    self->device->ops->close(self->device);
    opr_holdings_release(&self->holdings);
    free(self);
    *renderer = NULL;
}

const opr_renderer_info *opr_renderer_describe(const opr_renderer *renderer)
{
    return renderer ? &renderer->info : NULL;
}

// Chooses the leanest marcher that can draw the parts.
static unsigned variant_for(const opr_part *parts, int count, const opr_target *target)
{
    unsigned variant = 0;
    for (int i = 0; i < count; i++)
        variant |= parts[i].variant;
    if (count > 1 || (variant & OPR_VARIANTS_OF_MIXTURES & ~(unsigned)OPR_VARIANT_MATTER))
        return variant | OPR_VARIANT_MIXTURE | OPR_VARIANT_EXTRAS;
    if (target->second_pixels || target->surface_depth || target->layers.count ||
        parts[0].plane_count > OPR_BOX_FACES)
        variant |= OPR_VARIANT_EXTRAS;
    return variant & ~(unsigned)OPR_VARIANT_MATTER;
}

// Doubling a longer step shows, most of all where a block or a rank begins in plain ones again.
static bool may_double(const opr_scene *scene)
{
    const double longest_voxels = 1.5;
    return !scene->plain_steps && scene->step_voxels / scene->refinement <= longest_voxels;
}

// Fills in what the frame says of all parts together.
static void take_parts(const opr_part *parts, int count, const opr_scene *scene, opr_frame *frame)
{
    frame->parts = parts;
    frame->part_count = count;
    frame->medium = parts[0].medium;
    frame->medium.doubles = may_double(scene);
    for (const opr_part *part = parts; part < parts + count; part++) {
        frame->medium.doubles &= !(part->variant & OPR_VARIANT_PROJECTED);
        frame->medium.look.hidden = fminf(frame->medium.look.hidden, part->medium.look.hidden);
        // Under nearest sampling, jitter would only put noise on the faces of voxels.
        frame->jitter |= !scene->disable_jitter && !part->medium.field.nearest;
    }
}

opr_status opr_prepare(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                       const opr_selection *regions, opr_prepared *out, opr_error *err)
{
    opr_job *job = &out->job;
    *job = (opr_job){0};
    OPR_TRY(opr_holdings_update(&self->holdings, self->device, scene, regions, &out->held, err));
    out->space = opr_scene_space_of(scene, out->held.step_mm);
    OPR_TRY(opr_frame_set_up(scene, target, &out->space, &job->frame, err));

    const int count = scene->display == OPR_DISPLAY_DEPTH ? 0 : (int)scene->instance_count;
    memset(self->parts, 0, sizeof *self->parts); // even a frame without any reads the first
    for (int i = 0; i < count; i++)
        opr_part_set_up(scene, &scene->instances[i], &out->held.instances[i], &out->space,
                        &self->parts[i]);
    take_parts(self->parts, count, scene, &job->frame);
    job->variant = variant_for(self->parts, count, target);
    self->reversed_z = job->frame.camera.near_depth > job->frame.camera.far_depth;
    if (!(job->variant & OPR_VARIANT_SHADOWED))
        return OPR_OK;
    return opr_lighting_update(&self->lighting, self->device, scene, target, &out->held,
                               self->parts, job, err);
}

static opr_status draw(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                       opr_error *err)
{
    opr_device *device = self->device;
    opr_plan plan;
    self->of_blocks = (opr_render_stats){0};
    self->coarseness = 0;
    OPR_TRY(device->ops->begin(device, target, err));
    OPR_TRY(opr_plan_scene(&self->budget, device, scene, &plan, err));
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
    return device->ops->march(device, &ready.job, scene, target, err);
}

opr_status opr_render(opr_renderer *renderer, const opr_scene *scene, const opr_target *target,
                      opr_error *err)
{
    if (!renderer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_render: the renderer is NULL");
    opr_request request;
    opr_target where;
    OPR_TRY(opr_resolve_scene(scene, &request, err));
    OPR_TRY(opr_resolve_target(target, &where, err));
    return where.width && where.height ? draw(renderer, &request.scene, &where, err) : OPR_OK;
}

opr_status opr_filter_apply(opr_renderer *renderer, const opr_filter *filter, const void *source,
                            const opr_target *target, opr_error *err)
{
    opr_target where;
    OPR_TRY(opr_resolve_target(target, &where, err));
    if (!where.width || !where.height)
        return OPR_OK;
    if (!renderer || !filter || !source || source == where.pixels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "filtering needs a renderer, a filter, and a source other than the target");
    opr_target from = where;
    from.pixels = (void *)(uintptr_t)source;
    OPR_TRY(opr_resolve_target(&from, &(opr_target){0}, err));
    opr_device *device = renderer->device;
    OPR_TRY(device->ops->begin(device, &from, err));
    OPR_TRY(device->ops->begin(device, &where, err));
    return device->ops->filter(device, filter, source, &where, err);
}

opr_status opr_renderer_stats(opr_renderer *renderer, bool wait, opr_render_stats *out,
                              opr_error *err)
{
    if (!renderer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_renderer_stats: the renderer is NULL");
    opr_render_stats stats = {0};
    renderer->device->ops->stats(renderer->device, wait, &stats);
    const uint64_t held = stats.peak_voxel_bytes = stats.voxel_bytes;
    if (renderer->of_blocks.peak_voxel_bytes)
        stats = renderer->of_blocks;
    stats.voxel_bytes = held;
    stats.coarseness = renderer->coarseness;
    stats.reversed_z = renderer->reversed_z;
    return OPR_STRUCT_OUT(opr_render_stats, out, &stats, err);
}
