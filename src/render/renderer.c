// The renderer: checks a request, brings the back end's data up to date, and marches.
#include "core/filter.h"
#include "core/transfer.h"
#include "core/volume.h"
#include "render/backend.h"
#include "render/frame.h"
#include "render/request.h"
#include "util/common.h"

#include <stdlib.h>

// In order of preference.
static const opr_backend_ops *const backends[] = {&opr_cuda_backend, &opr_cpu_backend};

struct opr_renderer {
    opr_device *device;
    opr_renderer_info info;
    opr_error passed_over; // why the preferred back end does not run

    // What the back end holds. A serial of 0 means nothing.
    uint64_t volume_serial;
    int channel, frame;
    opr_grid *grid;
    opr_grid measured; // the same, with its range known even if it lies on the device
    uint64_t transfer_serial;
    double step_mm, default_step_voxels;
    opr_table table;
    opr_medium medium;
    bool reversed_z;
};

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
    opr_grid_release(&self->grid);
    free(self);
    *renderer = NULL;
}

const opr_renderer_info *opr_renderer_describe(const opr_renderer *renderer)
{
    return renderer ? &renderer->info : NULL;
}

static opr_status update_grid(opr_renderer *self, const opr_instance *instance, opr_error *err)
{
    const uint64_t serial = opr_volume_serial(instance->volume);
    if (serial == self->volume_serial && instance->channel == self->channel &&
        instance->frame == self->frame)
        return OPR_OK;
    self->volume_serial = self->transfer_serial = 0;
    opr_grid_release(&self->grid);
    OPR_TRY(opr_volume_grid_anywhere(instance->volume, instance->channel, instance->frame,
                                     &self->grid, err));

    opr_grid *grid = &self->measured;
    opr_grid_view(self->grid, grid);
    opr_field *field = &self->medium.field;
    field->type = grid->type;
    for (int axis = 0; axis < 3; axis++) {
        field->size[axis] = grid->size[axis];
        field->cells[axis] = (grid->size[axis] + OPR_CELL_VOXELS - 1) / OPR_CELL_VOXELS;
    }
    OPR_TRY(self->device->ops->set_grid(self->device, grid, field, err));
    opr_field_set_up_gradients(instance->volume,
                               (grid->high - grid->low) / self->device->fetch_scale, field);
    self->volume_serial = serial;
    self->channel = instance->channel;
    self->frame = instance->frame;
    return OPR_OK;
}

// Settles the scene's step too, since the default depends on the function and the grid.
static opr_status update_table(opr_renderer *self, opr_scene *scene, const opr_instance *instance,
                               opr_error *err)
{
    const opr_transfer *transfer = instance->transfer;
    const opr_transfer_params *params = opr_transfer_describe(transfer);
    opr_table *table = &self->table;
    const bool remap = opr_transfer_serial(transfer) != self->transfer_serial;
    if (remap) {
        opr_table_take(params, &self->measured, table);
        self->default_step_voxels = opr_table_default_step(params, &self->measured, table);
    }
    scene->step_voxels = scene->step_voxels > 0 ? scene->step_voxels : self->default_step_voxels;
    scene->step_voxels /= scene->refinement;
    const double step_mm = opr_step_mm(scene, instance->volume);
    if (!remap && step_mm == self->step_mm)
        return OPR_OK;
    self->transfer_serial = 0;
    opr_table_set_step(params, &self->measured, scene->step_voxels, step_mm, table);

    opr_device *device = self->device;
    opr_medium *medium = &self->medium;
    medium->field.nearest = params->sampling == OPR_SAMPLING_NEAREST;
    medium->look = table->look;
    medium->look.origin = (float)((table->origin - device->fetch_offset) / device->fetch_scale);
    medium->look.scale = (float)(table->scale * device->fetch_scale);
    OPR_TRY(device->ops->set_table(device, table, remap, medium, err));
    self->transfer_serial = opr_transfer_serial(transfer);
    self->step_mm = step_mm;
    return OPR_OK;
}

opr_status opr_render(opr_renderer *renderer, const opr_scene *scene, const opr_target *target,
                      opr_error *err)
{
    if (!renderer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_render: the renderer is NULL");
    opr_scene what;
    opr_instance instance = {0};
    opr_target where;
    OPR_TRY(opr_resolve_scene(scene, &what, &instance, err));
    OPR_TRY(opr_resolve_target(target, &where, err));
    if (!where.width || !where.height)
        return OPR_OK;

    opr_device *device = renderer->device;
    opr_frame frame = {0};
    unsigned variant = 0;
    OPR_TRY(device->ops->begin(device, &where, err));
    if (instance.volume) {
        OPR_TRY(update_grid(renderer, &instance, err));
        OPR_TRY(update_table(renderer, &what, &instance, err));
        frame.medium = renderer->medium;
        variant = renderer->table.variant;
    }
    frame.medium.skips = !what.disable_skipping;
    frame.medium.doubles = !what.plain_steps;
    if (what.plain_steps)
        variant &= ~(unsigned)OPR_VARIANT_PREINTEGRATED;
    OPR_TRY(opr_frame_set_up(&what, &where, instance.volume, &frame, err));
    if (where.second_pixels || where.surface_depth)
        variant |= OPR_VARIANT_EXTRAS;
    renderer->reversed_z = frame.camera.near_depth > frame.camera.far_depth;
    return device->ops->march(device, &frame, variant, &what, &where, err);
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
    stats.reversed_z = renderer->reversed_z;
    return OPR_STRUCT_OUT(opr_render_stats, out, &stats, err);
}
