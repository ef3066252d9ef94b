// The CUDA back end. All of its work goes on the target's stream.
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"
#include "render/backend/cuda_select.h"
#include "render/backend/paging.h"

#include <stdlib.h>

static void destroy_event(cudaEvent_t event)
{
    if (event)
        opr_cuda_ignore(cudaEventDestroy(event));
}

// Call it with -1 before a volume changes, and with 1 afterwards.
static void count_bytes(cuda_device *self, const opr_cuda_volume *volume, int sign)
{
    self->base.voxel_bytes += (uint64_t)sign * (volume->voxels.bytes + volume->gradients.bytes);
    self->gradient_bytes += (uint64_t)sign * volume->gradients.bytes;
}

static void cuda_release_grid(opr_device *device, int slot)
{
    cuda_device *self = (cuda_device *)device;
    if (self->idle && self->volumes[slot].voxels.array)
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
    if (opr_cuda_channels_hold(&self->channels, &self->volumes[slot]))
        opr_cuda_drop_channels(self);
    count_bytes(self, &self->volumes[slot], -1);
    opr_cuda_volume_release(&self->volumes[slot]);
}

static void free_when_idle(cuda_device *self, opr_buffer *buffer)
{
    if (!buffer->memory)
        return;
    opr_cuda_ignore(cudaEventSynchronize(self->idle));
    opr_cuda_ignore(cudaFree(buffer->memory));
    *buffer = (opr_buffer){0};
}

static void cuda_release_instance(opr_device *device, opr_instance_memory *memory)
{
    if (opr_cuda_is_inherited())
        return;
    opr_cuda_ignore(cudaSetDevice(device->cuda_ordinal));
    free_when_idle((cuda_device *)device, &memory->maps);
    free_when_idle((cuda_device *)device, &memory->styles);
}

static void release_resources(cuda_device *self)
{
    opr_device *device = &self->base;
    opr_cuda_ignore(cudaSetDevice(device->cuda_ordinal));
    for (int slot = 0; slot < OPR_SLOTS; slot++)
        cuda_release_grid(device, slot);
    opr_cuda_drop_channels(self);
    for (int i = 0; i < OPR_LIGHT_TEXTURES; i++)
        opr_cuda_texture_release(&self->light_textures[i]);
    opr_cuda_uploader_release(&self->uploader);
    destroy_event(self->idle);
    for (int i = 0; i < RECORDS; i++) {
        destroy_event(self->records[i].start);
        destroy_event(self->records[i].lit);
        destroy_event(self->records[i].stop);
        destroy_event(self->records[i].done);
    }
    opr_cuda_ignore(cudaFree(self->resident));
    opr_cuda_ignore(cudaFree(self->transfers.memory));
    opr_cuda_ignore(cudaFree(self->between.memory));
    for (int i = 0; i < OPR_SCRATCHES; i++)
        opr_cuda_ignore(cudaFree(self->reserved[i].memory));
    opr_cuda_ignore(cudaFreeHost(self->samples));
}

static void cuda_close(opr_device *device)
{
    if (!opr_cuda_is_inherited())
        release_resources((cuda_device *)device);
    free(device);
}

static opr_status create_resources(cuda_device *self, opr_error *err)
{
    OPR_TRY(opr_cuda_check_memory(cudaMalloc((void **)&self->resident, sizeof(resident)),
                                  sizeof(resident), "a renderer", err));
    cudaError_t result = cudaMallocHost((void **)&self->samples, RECORDS * sizeof *self->samples);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&self->multiprocessors, cudaDevAttrMultiProcessorCount,
                                        self->base.cuda_ordinal);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&self->has_watchdog, cudaDevAttrKernelExecTimeout,
                                        self->base.cuda_ordinal);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(
            &self->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, self->base.cuda_ordinal);
    static const enum cudaDeviceAttr limits[] = {
        cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth};
    for (int axis = 0; axis < 3 && result == cudaSuccess; axis++)
        result = cudaDeviceGetAttribute(&self->texture_limits[axis], limits[axis],
                                        self->base.cuda_ordinal);
    if (result == cudaSuccess)
        result = cudaEventCreateWithFlags(&self->idle, cudaEventDisableTiming);
    if (result == cudaSuccess)
        result = cudaMemsetAsync(self->resident, 0, sizeof *self->resident, NULL);
    if (result == cudaSuccess)
        result = cudaEventRecord(self->idle, NULL);
    for (record *r = self->records; r < self->records + RECORDS && result == cudaSuccess; r++) {
        result = cudaEventCreate(&r->start);
        if (result == cudaSuccess)
            result = cudaEventCreate(&r->lit);
        if (result == cudaSuccess)
            result = cudaEventCreate(&r->stop);
        if (result == cudaSuccess)
            result = cudaEventCreateWithFlags(&r->done, cudaEventDisableTiming);
    }
    return opr_cuda_check(result, "create timers", err);
}

static opr_status cuda_open(const opr_renderer_params *params, opr_device **out, opr_error *err)
{
    opr_device base = {.ops = &opr_cuda_backend, .log = params->log};
    OPR_TRY(opr_cuda_select(params->cuda_device, &base, err));
    cuda_device *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a renderer");
    self->base = base;
    const opr_status status = create_resources(self, err);
    if (status != OPR_OK) {
        cuda_close(&self->base);
        return status;
    }
    *out = &self->base;
    return OPR_OK;
}

static opr_status cuda_begin(opr_device *device, const opr_target *target, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    if (opr_cuda_is_inherited())
        return opr_cuda_refuse_inherited(err);
    OPR_TRY(opr_cuda_check(cudaSetDevice(device->cuda_ordinal), "open the GPU", err));
    const void *buffers[] = {target->pixels,
                             target->depth,
                             target->second_pixels,
                             target->second_depth,
                             target->surface_depth,
                             target->layers.depths,
                             target->layers.colors,
                             target->shadow.layers.depths,
                             target->shadow.layers.colors};
    for (size_t i = 0; i < OPR_COUNT(buffers) && target->memory == OPR_MEMORY_DEVICE; i++)
        OPR_TRY(opr_cuda_check_pointer(buffers[i], "the target's buffers", err));
    if (target->cuda_stream != self->stream)
        OPR_TRY(opr_cuda_check(cudaStreamWaitEvent(target->cuda_stream, self->idle, 0),
                               "use the target's stream", err));
    self->stream = target->cuda_stream;
    return OPR_OK;
}

static uint64_t cuda_cost(const opr_device *device, const int size[3], opr_type type)
{
    const int *limits = ((const cuda_device *)device)->texture_limits;
    opr_field field;
    opr_set_field_size(&field, size, type);
    if (size[0] > limits[0] || size[1] > limits[1] || size[2] > limits[2] ||
        opr_macrocell_count(&field) > UINT32_MAX)
        return UINT64_MAX;
    return (uint64_t)size[0] * (uint64_t)size[1] * (uint64_t)size[2] * opr_type_size(type) +
           opr_ranges_bytes(&field);
}

static uint64_t cuda_room(opr_device *device)
{
    (void)device;
    size_t free_bytes = 0, total_bytes = 0;
    opr_cuda_ignore(cudaMemGetInfo(&free_bytes, &total_bytes));
    return free_bytes / 5 * 4;
}

static opr_status cuda_reserve(opr_device *device, opr_scratch which, size_t bytes, void **memory,
                               opr_error *err)
{
    opr_buffer *held = &((cuda_device *)device)->reserved[which];
    OPR_TRY(opr_cuda_reserve(held, bytes, err));
    *memory = held->memory;
    return OPR_OK;
}

static opr_status cuda_copy(opr_device *device, void *to, const void *from, size_t bytes,
                            opr_error *err)
{
    cudaStream_t stream = ((cuda_device *)device)->stream;
    const cudaError_t result = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
    return opr_cuda_check(result == cudaSuccess ? cudaStreamSynchronize(stream) : result,
                          "copy a picture", err);
}

static opr_status cuda_set_grid(opr_device *device, int slot, opr_grid *grid, opr_field *field,
                                opr_units *units, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    opr_cuda_volume *volume = &self->volumes[slot];
    if (!opr_cuda_volume_fits(volume, grid))
        cuda_release_grid(device, slot);
    if (opr_cuda_channels_hold(&self->channels, volume))
        opr_cuda_channels_outdate(&self->channels, opr_whole_box(grid->size));
    count_bytes(self, volume, -1);
    const opr_status status =
        opr_cuda_volume_upload(volume, &self->uploader, grid, field, units, self->stream, err);
    count_bytes(self, volume, 1);
    return opr_cuda_queued(self, status);
}

static opr_status cuda_patch_grid(opr_device *device, int slot, const opr_patch *patch,
                                  const opr_field *field, bool *fits, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    if (opr_cuda_channels_hold(&self->channels, &self->volumes[slot]))
        opr_cuda_channels_outdate(&self->channels, patch->voxels);
    return opr_cuda_queued(self, opr_cuda_volume_patch(&self->volumes[slot], &self->uploader, patch,
                                                       field, fits, self->stream, err));
}

static opr_status cuda_store_gradients(opr_device *device, int slot, opr_field *field,
                                       opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    opr_cuda_volume *volume = &self->volumes[slot];
    const uint64_t wanted = (uint64_t)field->size[0] * (uint64_t)field->size[1] *
                            (uint64_t)field->size[2] * OPR_GRADIENT_BYTES;
    if (!volume->gradients.array) // a lit scene has no use for them
        opr_cuda_drop_channels(self);
    if (!volume->gradients.array && self->gradient_bytes + wanted > device->gradient_room)
        return OPR_OK;
    count_bytes(self, volume, -1);
    const opr_status status =
        opr_cuda_volume_want_gradients(volume, field, &device->log, self->stream, err);
    count_bytes(self, volume, 1);
    field->cuda.gradients = status == OPR_OK ? volume->gradients.linear : 0;
    return opr_cuda_queued(self, status);
}

// An instance's allocation. Its skip maps follow.
typedef struct table_copy {
    opr_table_data data;
    _Alignas(16) uint8_t half_entries[OPR_CUDA_SLOT_BYTES];
} table_copy;

static opr_status cuda_set_table(opr_device *device, int slot, opr_instance_memory *memory,
                                 const opr_table_data *table, bool remap, opr_medium *medium,
                                 opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    const size_t bytes = sizeof(table_copy) + opr_skip_maps_bytes(&medium->field);
    if (memory->maps.bytes != bytes) {
        free_when_idle(self, &memory->maps);
        void *allocated = NULL;
        OPR_TRY(opr_cuda_check_memory(cudaMalloc(&allocated, bytes), bytes,
                                      "the map of empty space", err));
        memory->maps = (opr_buffer){allocated, bytes};
    }
    if (remap)
        self->channels.united[0] = NULL;
    table_copy *copy = memory->maps.memory;
    const opr_skip_maps maps =
        opr_connect(medium, &copy->data, self->volumes[slot].ranges, (uint8_t *)(copy + 1));
    cudaError_t result =
        cudaMemcpyAsync(&copy->data, table, sizeof *table, cudaMemcpyHostToDevice, self->stream);
    medium->table.half_entries = copy->half_entries;
    if (result == cudaSuccess)
        result = opr_cuda_halve_entries(copy->data.entries, copy->half_entries, self->stream);
    if (result == cudaSuccess && remap)
        result = opr_cuda_build_skip_maps(medium, &maps, self->stream);
    return opr_cuda_queued(self, opr_cuda_check(result, "upload the transfer function", err));
}

static opr_status cuda_patch_maps(opr_device *device, int slot, opr_instance_memory *memory,
                                  const opr_table_data *table, const opr_index_box *patched,
                                  opr_medium *medium, opr_error *err)
{
    (void)table; // the device has its copy
    cuda_device *self = (cuda_device *)device;
    self->channels.united[0] = NULL;
    table_copy *copy = memory->maps.memory;
    opr_skip_maps maps =
        opr_connect(medium, &copy->data, self->volumes[slot].ranges, (uint8_t *)(copy + 1));
    OPR_TRY(opr_confine(device, patched, &maps, err));
    return opr_cuda_queued(self,
                           opr_cuda_check(opr_cuda_build_skip_maps(medium, &maps, self->stream),
                                          "map empty space", err));
}

static opr_status cuda_set_styles(opr_device *device, opr_instance_memory *memory,
                                  const opr_rgba **styles, size_t count, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    opr_buffer *copy = &memory->styles;
    const size_t bytes = count * sizeof **styles;
    OPR_TRY(opr_cuda_reserve(copy, bytes, err));
    const cudaError_t result =
        cudaMemcpyAsync(copy->memory, *styles, bytes, cudaMemcpyHostToDevice, self->stream);
    *styles = copy->memory;
    return opr_cuda_queued(self, opr_cuda_check(result, "upload the labels' styles", err));
}

static opr_status cuda_set_light_volume(opr_device *device, opr_light_volume *light_volume,
                                        opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    const struct cudaChannelFormatDesc pair = {16, 16, 0, 0, cudaChannelFormatKindUnsigned};
    opr_cuda_ignore(cudaEventSynchronize(self->idle));
    for (int i = 0; i < OPR_LIGHT_TEXTURES; i++) {
        opr_texture3d *texture = opr_light_texture_at(light_volume, i);
        opr_cuda_texture_release(&self->light_textures[i]);
        OPR_TRY(
            opr_cuda_texture_create(&self->light_textures[i], texture->size, pair, "shadows", err));
        texture->cuda.texture = self->light_textures[i].linear;
        texture->cuda.surface = self->light_textures[i].surface;
    }
    return OPR_OK;
}

static opr_status cuda_march(opr_device *device, const opr_job *job, const opr_scene *scene,
                             const opr_target *target, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    return opr_cuda_queued(self,
                           opr_cuda_run(self, job, scene->count_samples, target->memory, err));
}

static opr_status cuda_downscale(opr_device *device, const opr_downscaling *pass, bool upsamples,
                                 opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    return opr_cuda_queued(self, opr_cuda_check(opr_cuda_downscale(pass, upsamples, self->stream),
                                                "scale the picture", err));
}

static opr_status convolve(cuda_device *self, const opr_filter *filter, const void *source,
                           opr_target target, opr_error *err)
{
    const size_t bytes = opr_picture_bytes(target.width, target.height, target.pixel_format);
    transfer list[] = {{.pointer = &source, .bytes = bytes, .is_input = true},
                       {.pointer = &target.pixels, .bytes = bytes}};
    const bool staged = target.memory == OPR_MEMORY_HOST;
    if (staged)
        OPR_TRY(opr_cuda_stage(self, list, OPR_COUNT(list), err));
    if (filter->separable)
        OPR_TRY(opr_cuda_reserve(&self->between,
                                 opr_picture_bytes(target.width, target.height, OPR_PIXEL_RGBA32F),
                                 err));
    float *weights = self->resident->weights;
    if (filter->serial != self->filter_serial)
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(weights, filter->weights, sizeof filter->weights,
                                               cudaMemcpyHostToDevice, self->stream),
                               "upload the filter", err));
    self->filter_serial = filter->serial;

    opr_filter_pass passes[2];
    const int count =
        opr_plan_filter(filter, weights, source, self->between.memory, &target, passes);
    for (int i = 0; i < count; i++)
        OPR_TRY(opr_cuda_check(opr_cuda_convolve(&passes[i], self->stream), "filter", err));
    return staged ? opr_cuda_unstage(self, list, OPR_COUNT(list), err) : OPR_OK;
}

static opr_status cuda_filter(opr_device *device, const opr_filter *filter, const void *source,
                              const opr_target *target, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    return opr_cuda_queued(self, convolve(self, filter, source, *target, err));
}

static void cuda_stats(opr_device *device, bool wait, opr_render_stats *stats)
{
    cuda_device *self = (cuda_device *)device;
    if (opr_cuda_is_inherited())
        return;
    if (wait)
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
    for (size_t age = 1; age <= RECORDS && age <= self->renders; age++) {
        const size_t slot = (self->renders - age) % RECORDS;
        const record *r = &self->records[slot];
        float ms = 0, light_ms = 0;
        cudaError_t result = cudaEventQuery(r->done);
        if (result == cudaSuccess)
            result = cudaEventElapsedTime(&ms, r->start, r->stop);
        if (result == cudaSuccess && r->has_light)
            result = cudaEventElapsedTime(&light_ms, r->start, r->lit);
        if (result == cudaSuccess) {
            self->stats.march_ms = ms;
            self->stats.light_ms = light_ms;
            self->stats.samples = r->counted ? self->samples[slot] : 0;
            break;
        }
        if (result != cudaErrorNotReady)
            opr_cuda_ignore(result);
    }
    *stats = self->stats;
    stats->voxel_bytes = device->voxel_bytes;
}

const opr_backend_ops opr_cuda_backend = {
    .backend = OPR_BACKEND_CUDA,
    .paging = &opr_cuda_paging,
    .open = cuda_open,
    .close = cuda_close,
    .begin = cuda_begin,
    .cost = cuda_cost,
    .room = cuda_room,
    .reserve = cuda_reserve,
    .copy = cuda_copy,
    .set_grid = cuda_set_grid,
    .release_grid = cuda_release_grid,
    .store_gradients = cuda_store_gradients,
    .patch_grid = cuda_patch_grid,
    .gather = opr_cuda_gather,
    .set_table = cuda_set_table,
    .patch_maps = cuda_patch_maps,
    .set_styles = cuda_set_styles,
    .release_instance = cuda_release_instance,
    .set_light_volume = cuda_set_light_volume,
    .march = cuda_march,
    .downscale = cuda_downscale,
    .filter = cuda_filter,
    .stats = cuda_stats,
};
