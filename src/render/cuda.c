// The CUDA back end. All of its work goes on the target's stream.
#include "kernels/cuda/kernels.h"
#include "render/cuda_device.h"
#include "render/cuda_select.h"

#include <stdlib.h>

static void destroy_event(cudaEvent_t event)
{
    if (event)
        opr_cuda_ignore(cudaEventDestroy(event));
}

static void cuda_close(opr_device *device)
{
    cuda_device *self = (cuda_device *)device;
    opr_cuda_ignore(cudaSetDevice(device->cuda_ordinal));
    if (self->idle)
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
    opr_cuda_volume_release(&self->volume);
    destroy_event(self->idle);
    for (int i = 0; i < RECORDS; i++) {
        destroy_event(self->records[i].start);
        destroy_event(self->records[i].stop);
        destroy_event(self->records[i].done);
    }
    opr_cuda_ignore(cudaFree(self->resident));
    opr_cuda_ignore(cudaFree(self->transfers.memory));
    opr_cuda_ignore(cudaFree(self->between.memory));
    opr_cuda_ignore(cudaFreeHost(self->samples));
    free(self);
}

static opr_status create_resources(cuda_device *self, opr_error *err)
{
    OPR_TRY(opr_cuda_check_memory(cudaMalloc((void **)&self->resident, sizeof(resident)),
                                  sizeof(resident), "the transfer table", err));
    cudaError_t result = cudaMallocHost((void **)&self->samples, RECORDS * sizeof *self->samples);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&self->multiprocessors, cudaDevAttrMultiProcessorCount,
                                        self->base.cuda_ordinal);
    if (result == cudaSuccess)
        result = cudaEventCreateWithFlags(&self->idle, cudaEventDisableTiming);
    if (result == cudaSuccess)
        result = cudaMemsetAsync(&self->resident->queue, 0, sizeof self->resident->queue, NULL);
    if (result == cudaSuccess)
        result = cudaEventRecord(self->idle, NULL);
    for (record *r = self->records; r < self->records + RECORDS && result == cudaSuccess; r++) {
        result = cudaEventCreate(&r->start);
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

// Ends each operation, failed or not, so that `idle` covers whatever it queued.
static opr_status queued(cuda_device *self, opr_status status)
{
    opr_cuda_ignore(cudaEventRecord(self->idle, self->stream));
    return status;
}

static opr_status cuda_begin(opr_device *device, const opr_target *target, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    OPR_TRY(opr_cuda_check(cudaSetDevice(device->cuda_ordinal), "open the GPU", err));
    const void *buffers[] = {target->pixels, target->depth, target->second_pixels,
                             target->second_depth, target->surface_depth};
    for (size_t i = 0; i < OPR_COUNT(buffers) && target->memory == OPR_MEMORY_DEVICE; i++)
        OPR_TRY(opr_cuda_check_pointer(buffers[i], "the target's buffers", err));
    if (target->cuda_stream != self->stream)
        OPR_TRY(opr_cuda_check(cudaStreamWaitEvent(target->cuda_stream, self->idle, 0),
                               "use the target's stream", err));
    self->stream = target->cuda_stream;
    return OPR_OK;
}

static opr_status cuda_set_grid(opr_device *device, opr_grid *grid, opr_field *field,
                                opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    if (!opr_cuda_volume_fits(&self->volume, grid)) {
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
        opr_cuda_volume_release(&self->volume);
    }
    return queued(self,
                  opr_cuda_volume_upload(&self->volume, grid, field, device, self->stream, err));
}

static opr_status cuda_set_table(opr_device *device, const opr_table *table, bool remap,
                                 opr_medium *medium, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    opr_cuda_volume *volume = &self->volume;
    opr_field *field = &medium->field;
    field->smooth = volume->voxels.linear;
    field->values = field->nearest ? volume->voxels.point : volume->voxels.linear;
    if (table->variant & OPR_VARIANT_SHADED)
        OPR_TRY(opr_cuda_volume_want_gradients(volume, field, &device->log, self->stream, err));
    field->gradients = volume->gradients.linear;

    opr_table *copy = &self->resident->table;
    opr_connect(medium, copy, &volume->maps);
    cudaError_t result =
        cudaMemcpyAsync(copy, table, sizeof *table, cudaMemcpyHostToDevice, self->stream);
    if (result == cudaSuccess && remap)
        result = opr_cuda_map_cells(medium, &volume->maps, self->stream);
    return queued(self, opr_cuda_check(result, "upload the transfer function", err));
}

static opr_status launch(cuda_device *self, const opr_frame *frame, unsigned variant, bool count,
                         opr_error *err)
{
    const size_t slot = self->renders % RECORDS;
    record *r = &self->records[slot];
    unsigned long long *samples = count ? &self->resident->samples : NULL;
    const opr_field *field = &frame->medium.field;
    if (opr_may_fuse(frame, variant) && field->gradients && field->type != OPR_F32)
        variant |= OPR_VARIANT_FUSED;
    if (!(self->loaded >> variant & 1))
        OPR_TRY(opr_cuda_check(opr_cuda_load_marcher(variant), "load the marcher", err));
    self->loaded |= (uint64_t)1 << variant;
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemsetAsync(samples, 0, sizeof *samples, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->start, self->stream));
    OPR_TRY(opr_cuda_check(opr_cuda_march(frame, variant, self->multiprocessors,
                                          &self->resident->queue, samples, self->stream),
                           "march", err));
    opr_cuda_ignore(cudaEventRecord(r->stop, self->stream));
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(&self->samples[slot], samples, sizeof *samples,
                                               cudaMemcpyDeviceToHost, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->done, self->stream));
    r->counted = count;
    self->renders++;
    return OPR_OK;
}

static opr_status launch_through_host(cuda_device *self, const opr_frame *frame, unsigned variant,
                                      bool count, opr_error *err)
{
    opr_frame staged = *frame;
    opr_film *film = &staged.film;
    const size_t depth = (size_t)film->depth_width * (size_t)film->depth_height * 4;
    const size_t pixels = opr_picture_bytes(film->width, film->height, film->pixel_format);
    transfer list[] = {
        {.pointer = &film->depth[0], .bytes = depth, .is_input = true},
        {.pointer = &film->depth[1], .bytes = depth, .is_input = true},
        {.pointer = &film->pixels[0], .bytes = pixels},
        {.pointer = &film->pixels[1], .bytes = pixels},
        {.pointer = &film->surface_depth, .bytes = (size_t)film->width * (size_t)film->height * 4},
    };
    OPR_TRY(opr_cuda_stage(self, list, OPR_COUNT(list), err));
    OPR_TRY(launch(self, &staged, variant, count, err));
    return opr_cuda_unstage(self, list, OPR_COUNT(list), err);
}

static opr_status cuda_march(opr_device *device, const opr_frame *frame, unsigned variant,
                             const opr_scene *scene, const opr_target *target, opr_error *err)
{
    cuda_device *self = (cuda_device *)device;
    const bool count = scene->count_samples;
    return queued(self, target->memory == OPR_MEMORY_HOST
                            ? launch_through_host(self, frame, variant, count, err)
                            : launch(self, frame, variant, count, err));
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
    return queued(self, convolve(self, filter, source, *target, err));
}

static void cuda_stats(opr_device *device, bool wait, opr_render_stats *stats)
{
    cuda_device *self = (cuda_device *)device;
    if (wait)
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
    for (size_t age = 1; age <= RECORDS && age <= self->renders; age++) {
        const size_t slot = (self->renders - age) % RECORDS;
        const record *r = &self->records[slot];
        float ms = 0;
        cudaError_t result = cudaEventQuery(r->done);
        if (result == cudaSuccess)
            result = cudaEventElapsedTime(&ms, r->start, r->stop);
        if (result == cudaSuccess) {
            self->stats.march_ms = ms;
            self->stats.samples = r->counted ? self->samples[slot] : 0;
            break;
        }
        if (result != cudaErrorNotReady)
            opr_cuda_ignore(result);
    }
    self->stats.voxel_bytes = self->volume.voxels.bytes + self->volume.gradients.bytes;
    *stats = self->stats;
}

const opr_backend_ops opr_cuda_backend = {
    .backend = OPR_BACKEND_CUDA,
    .open = cuda_open,
    .close = cuda_close,
    .begin = cuda_begin,
    .set_grid = cuda_set_grid,
    .set_table = cuda_set_table,
    .march = cuda_march,
    .filter = cuda_filter,
    .stats = cuda_stats,
};
