#include "render/outofcore/saved_rays.h"

#include "base/common.h"

// Projections and isosurfaces have state of their own along a ray.
static size_t record_bytes_of(const opr_scene *scene)
{
    for (size_t i = 0; i < scene->instance_count; i++)
        if (opr_transfer_describe(scene->instances[i].transfer)->mode != OPR_MODE_COMPOSITE)
            return sizeof(opr_saved_ray) + scene->instance_count * sizeof(opr_saved_instance);
    return sizeof(opr_saved_ray);
}

opr_status opr_saved_rays_create(opr_saved_rays *self, opr_device *device, const opr_scene *scene,
                                 const opr_target *target, opr_error *err)
{
    *self = (opr_saved_rays){.buffers = target->second_pixels ? 2 : 1,
                             .record_bytes = (int)record_bytes_of(scene),
                             .rays = (size_t)target->width * (size_t)target->height};
    const size_t plane = self->rays * 4, layers = (size_t)target->layers.count;
    const size_t colors = opr_picture_bytes(target->width, target->height, target->layer_format);
    const size_t ray_bytes = self->rays * (size_t)self->record_bytes;
    // The colours come first, since they need the strictest alignment.
    const void *inputs[4] = {target->layers.colors, target->layers.depths, target->depth,
                             target->second_depth};
    const size_t sizes[4] = {layers * colors, layers * plane, inputs[2] ? plane : 0,
                             inputs[3] ? plane : 0};
    const size_t input_bytes = sizes[0] + sizes[1] + sizes[2] + sizes[3];
    void *memory = NULL;
    OPR_TRY(device->ops->reserve(
        device, OPR_SCRATCH_RAYS,
        (size_t)self->buffers * (ray_bytes + self->rays * sizeof(opr_ray_progress)) + input_bytes,
        &memory, err));
    char *next = memory;
    self->inputs = (opr_buffer){next, input_bytes};
    for (int i = 0; i < 4; next += sizes[i++]) {
        if (sizes[i])
            OPR_TRY(device->ops->copy(device, next, inputs[i], sizes[i], err));
        inputs[i] = sizes[i] ? next : NULL;
    }
    for (int buffer = 0; buffer < self->buffers; buffer++) {
        opr_target *own = &self->targets[buffer];
        self->of[buffer] = next + (size_t)buffer * ray_bytes;
        self->progress[buffer] = (opr_ray_progress *)(next + (size_t)self->buffers * ray_bytes) +
                                 (size_t)buffer * self->rays;
        *own = *target;
        own->memory = device->ops->backend == OPR_BACKEND_CPU ? OPR_MEMORY_HOST : OPR_MEMORY_DEVICE;
        own->depth = inputs[2 + buffer];
        own->layers = (opr_layers){target->layers.count, inputs[1], inputs[0]};
        own->second_depth = own->pixels = own->second_pixels = own->surface_depth = NULL;
    }
    return OPR_OK;
}
