// The renderer's public functions. A render goes through these files:
//
//   request.c         checks the caller's scene and target
//   downscale.c       makes a coarser target, if there are to be fewer rays than pixels
//   draw.c            asks outofcore/plan.c whether the scene fits, or is paged
//   prepare.c         brings the caches up to date, and fills in the launch parameters
//   backend/          runs the kernels
#include "base/common.h"
#include "core/filter.h"
#include "render/downscale.h"
#include "render/draw.h"
#include "render/outofcore/brick_cache.h"
#include "render/request.h"

#include <stdlib.h>

// In order of preference.
static const opr_backend_ops *const backends[] = {&opr_cuda_backend, &opr_cpu_backend};

const char *opr_backend_name(opr_backend backend)
{
    static const char *const names[] = {"auto", "cuda", "cpu"};
    return (size_t)backend < OPR_COUNT(names) ? names[backend] : NULL;
}

const char *opr_integrator_name(opr_integrator integrator)
{
    static const char *const names[] = {"fast", "simple"};
    return (size_t)integrator < OPR_COUNT(names) ? names[integrator] : NULL;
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
    if (!opr_integrator_name(p.integrator))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "integrator %d is unknown", (int)p.integrator);
    if (p.threads < 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`threads` is %d; give 1 or more, or 0 for all",
                        p.threads);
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
    self->integrator = p.integrator;
    self->threads = p.threads;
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
    opr_instances_release(&self->instances, self->device);
    opr_brick_cache_destroy(self->bricks, self->device);
    self->device->ops->close(self->device);
    opr_voxel_cache_release(&self->voxels);
    free(self->coarse.memory);
    free(self);
    *renderer = NULL;
}

const opr_renderer_info *opr_renderer_describe(const opr_renderer *renderer)
{
    return renderer ? &renderer->info : NULL;
}

// Returns the calling thread's own limit, to be put back.
static int use_own_threads(const opr_renderer *self)
{
    return opr_limit_threads(self->threads ? self->threads : opr_thread_count());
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
    if (!where.width || !where.height)
        return OPR_OK;
    OPR_TRY(renderer->device->ops->begin(renderer->device, &where, err));
    const int callers_threads = use_own_threads(renderer);
    const opr_status status = (where.downscale > 1 ? opr_draw_downscaled : opr_draw)(
        renderer, &request.scene, &where, err);
    opr_limit_threads(callers_threads);
    return status;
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
    const int callers_threads = use_own_threads(renderer);
    const opr_status status = device->ops->filter(device, filter, source, &where, err);
    opr_limit_threads(callers_threads);
    return status;
}

opr_status opr_renderer_stats(opr_renderer *renderer, bool wait, opr_render_stats *out,
                              opr_error *err)
{
    if (!renderer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_renderer_stats: the renderer is NULL");
    opr_render_stats last = {0}, stats = renderer->paged;
    renderer->device->ops->stats(renderer->device, wait, &last);
    if (!stats.peak_voxel_bytes) { // it was one launch
        stats.march_ms = last.march_ms;
        stats.light_ms = last.light_ms;
        stats.samples = last.samples;
        stats.peak_voxel_bytes = last.voxel_bytes;
    }
    stats.voxel_bytes = last.voxel_bytes;
    stats.reversed_z = renderer->reversed_z;
    return OPR_STRUCT_OUT(opr_render_stats, out, &stats, err);
}
