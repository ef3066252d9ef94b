// One march on the GPU: its inputs, its kernels and their timing.
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"

#include <math.h>

// Instances do not depend on the camera, so a steady frame copies none.
static opr_status upload_instances(cuda_device *self, opr_launch_params *params, opr_error *err)
{
    const size_t bytes =
        (size_t)(params->instance_count ? params->instance_count : 1) * sizeof(opr_kernel_instance);
    if (memcmp(self->instances, params->instances, bytes) != 0) {
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(self->resident->instances, params->instances, bytes,
                                               cudaMemcpyHostToDevice, self->stream),
                               "upload the scene", err));
        memcpy(self->instances, params->instances, bytes);
    }
    params->instances = self->resident->instances;
    return OPR_OK;
}

void opr_cuda_drop_channels(cuda_device *self)
{
    if (self->channels.texels.array)
        opr_cuda_ignore(cudaEventSynchronize(self->idle));
    self->base.voxel_bytes -= self->channels.texels.bytes;
    opr_cuda_channels_release(&self->channels);
}

// Adds OPR_FEATURE_CHANNELS if that is possible, and there is room for it.
static opr_status pack_channels(cuda_device *self, opr_job *job, opr_error *err)
{
    opr_cuda_channels *channels = &self->channels;
    const uint64_t bytes = self->gradient_bytes + opr_cuda_channels_bytes(&job->params);
    if (!opr_cuda_are_channels(&job->params, job->features) || bytes > self->base.gradient_room)
        return OPR_OK;
    if (!opr_cuda_channels_fit(channels, &job->params))
        opr_cuda_drop_channels(self);
    self->base.voxel_bytes -= channels->texels.bytes;
    const opr_status status = opr_cuda_channels_update(channels, &job->params, self->stream, err);
    self->base.voxel_bytes += channels->texels.bytes;
    job->features |= channels->is_refused ? 0 : OPR_FEATURE_CHANNELS;
    return status;
}

// Only beside integers does a texel have room for the value.
static bool has_fused_texels(const opr_launch_params *params)
{
    for (const opr_medium *m = params->media; m < params->media + params->instance_count; m++)
        if ((m->features & OPR_FEATURE_SHADED) &&
            (!m->field.cuda.gradients || m->field.type == OPR_F32))
            return false;
    return true;
}

static bool is_lit_volume(const opr_medium *medium)
{
    return (medium->features & OPR_FEATURE_COMPOSITE) && (medium->features & OPR_FEATURE_SHADED);
}

// Whether the instances are those of OPR_FEATURE_PAIR. If only their order is wrong, which the
// picture does not depend on, it puts that right through `swapped`.
static bool make_pair(opr_launch_params *params, opr_kernel_instance swapped[2])
{
    opr_medium *media = params->media;
    if (params->instance_count != 2)
        return false;
    if (is_lit_volume(&media[0]))
        return is_lit_volume(&media[1]) || (media[1].features & OPR_FEATURE_PROJECTION);
    if (!is_lit_volume(&media[1]) || !(media[0].features & OPR_FEATURE_PROJECTION))
        return false;
    for (int n = 0; n < 2; n++) {
        memcpy(&swapped[n], &params->instances[1 - n], sizeof swapped[n]);
        media[n] = swapped[n].medium;
    }
    params->instances = swapped;
    return true;
}

typedef struct chosen_marcher {
    opr_cuda_marcher marcher;
    size_t shared_bytes;
} chosen_marcher;

// The first tables get slots. More than four would leave too little of the same memory as a cache.
static size_t share_tables(const cuda_device *self, opr_launch_params *params)
{
    const int most = self->shared_bytes / OPR_CUDA_SLOT_BYTES;
    int slots = 0;
    for (opr_medium *m = params->media; m < params->media + params->instance_count; m++)
        if (slots < most && slots < OPR_TEXEL_CHANNELS &&
            !(m->features & (OPR_FEATURE_PREINTEGRATED | OPR_FEATURE_ISOSURFACE)))
            m->table.shared_slot = ++slots;
    return (size_t)slots * OPR_CUDA_SLOT_BYTES;
}

// What the single-volume kernels for paging lack, the multi-volume integrator draws.
static chosen_marcher choose_paged_marcher(const cuda_device *self, opr_job *job)
{
    unsigned features = job->features;
    if (!(features & OPR_FEATURE_MULTI) && !job->params.media[0].field.has_missing)
        features |= OPR_FEATURE_COMPLETE;
    features |= features & OPR_FEATURE_COMPLETE ? OPR_FEATURE_FINITE : 0;
    const bool fuses = opr_may_fuse(&job->params, features) && has_fused_texels(&job->params);
    const opr_cuda_marcher single =
        opr_cuda_paged_single_marcher(features | (fuses ? OPR_FEATURE_FUSED : 0));
    if (single.kernel)
        return (chosen_marcher){single, OPR_CUDA_TABLE_BYTES};
    features |= features & OPR_FEATURE_MULTI ? 0 : OPR_FEATURE_MULTI | OPR_FEATURE_COMPOSITE;
    return (chosen_marcher){opr_cuda_paged_multi_marcher(features),
                            share_tables(self, &job->params)};
}

static chosen_marcher choose_marcher(const cuda_device *self, opr_job *job,
                                     opr_kernel_instance swapped[2])
{
    unsigned features = job->features;
    if (features & OPR_FEATURE_PAGED)
        return choose_paged_marcher(self, job);
    if (opr_may_fuse(&job->params, features) && has_fused_texels(&job->params))
        features |= OPR_FEATURE_FUSED;
    if (!(features & OPR_FEATURE_MULTI))
        return (chosen_marcher){opr_cuda_single_marcher(features), OPR_CUDA_TABLE_BYTES};
    features |= features & OPR_FEATURE_COMPLETE ? OPR_FEATURE_FINITE : 0;

    const unsigned alone = features & ~(unsigned)(OPR_FEATURE_MULTI | OPR_FEATURE_COMPOSITE);
    if (features & OPR_FEATURE_CHANNELS)
        return (chosen_marcher){opr_cuda_special_marcher(alone), share_tables(self, &job->params)};
    const opr_cuda_marcher special = opr_cuda_special_marcher(alone);
    if (special.kernel && job->params.instance_count == 1)
        return (chosen_marcher){special, OPR_CUDA_TABLE_BYTES};
    opr_cuda_marcher marcher = opr_cuda_pair_marcher(features);
    if (!marcher.kernel || !make_pair(&job->params, swapped))
        marcher = opr_cuda_multi_marcher(features);
    return (chosen_marcher){marcher, share_tables(self, &job->params)};
}

// The first use of a kernel loads it, which should not count as marching.
static opr_status load_marcher(cuda_device *self, const void *kernel, opr_error *err)
{
    if (kernel != self->loaded)
        OPR_TRY(
            opr_cuda_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                self->shared_bytes),
                           "load the marcher", err));
    self->loaded = kernel;
    return OPR_OK;
}

// A watchdog allows a kernel two seconds. This takes every ray to cross the whole scene with
// nothing to skip, and a multiprocessor to take 2^26 such samples in a quarter of a second.
static int rows_in_a_launch(const cuda_device *self, const opr_job *job, int tiles_in_a_row)
{
    enum { ALL = 1 << 20, SAMPLES = 1 << 26, CUBIC_COST = 32 };
    const double row = (double)tiles_in_a_row * OPR_TILE_RAYS * job->longest_ray *
                       job->params.instance_count *
                       (job->features & OPR_FEATURE_CUBIC ? CUBIC_COST : 1);
    const double rows = (double)SAMPLES * self->multiprocessors / fmax(row, 1);
    return self->has_watchdog ? (int)fmin(fmax(rows, 1), ALL) : ALL;
}

static cudaError_t launch_marcher(cuda_device *self, opr_job *job, chosen_marcher chosen,
                                  unsigned long long *samples)
{
    if (job->params.pass.kind >= OPR_PASS_AIM)
        return opr_cuda_walk(&job->params, samples, self->stream);
    const opr_film *film = &job->params.film;
    const bool is_simple = job->integrator == OPR_INTEGRATOR_SIMPLE;
    const int rows = is_simple ? (film->height - 1) / OPR_TILE_HEIGHT + 1 : film->tiles[1];
    const int most =
        rows_in_a_launch(self, job, is_simple ? film->width / OPR_TILE_WIDTH + 1 : film->tiles[0]);
    opr_cuda_band band = {.queue = &self->resident->queue};
    band.samples = samples;
    cudaError_t result = cudaSuccess;
    do {
        band.rows = rows - band.first_row < most ? rows - band.first_row : most;
        result = is_simple ? opr_cuda_march_simple(&job->params, job->features, band, self->stream)
                           : cudaLaunchKernel(chosen.marcher.kernel,
                                              (dim3){(unsigned)self->multiprocessors, 1, 1},
                                              (dim3){chosen.marcher.threads, 1, 1},
                                              (void *[]){&job->params, &band}, chosen.shared_bytes,
                                              self->stream);
        band.first_row += most;
    } while (result == cudaSuccess && band.first_row < rows);
    return result;
}

static opr_status launch(cuda_device *self, opr_job *job, bool count, opr_error *err)
{
    const size_t slot = self->renders % RECORDS;
    record *r = &self->records[slot];
    unsigned long long *samples = count ? &self->resident->samples : NULL;
    OPR_TRY(pack_channels(self, job, err));
    opr_kernel_instance swapped[2];
    const chosen_marcher chosen = choose_marcher(self, job, swapped);
    OPR_TRY(load_marcher(self, chosen.marcher.kernel, err));
    if (job->features & (OPR_GENERAL_FEATURES | OPR_FEATURE_MULTI | OPR_FEATURE_SHADOWED |
                         OPR_FEATURE_LAMPS | OPR_FEATURE_PAGED))
        OPR_TRY(upload_instances(self, &job->params, err));
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemsetAsync(samples, 0, sizeof *samples, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->start, self->stream));
    if (job->light_volume) {
        job->light_volume->instances = job->params.instances;
        OPR_TRY(opr_cuda_check(opr_cuda_find_light(job->light_volume, self->stream), "cast shadows",
                               err));
        job->light_volume->is_stale = false;
        opr_cuda_ignore(cudaEventRecord(r->lit, self->stream));
    }
    OPR_TRY(opr_cuda_check(launch_marcher(self, job, chosen, samples), "march", err));
    opr_cuda_ignore(cudaEventRecord(r->stop, self->stream));
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(&self->samples[slot], samples, sizeof *samples,
                                               cudaMemcpyDeviceToHost, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->done, self->stream));
    r->counted = count;
    r->has_light = job->light_volume != NULL;
    self->renders++;
    return OPR_OK;
}

static opr_status launch_through_host(cuda_device *self, opr_job *job, bool count, opr_error *err)
{
    opr_film *film = &job->params.film;
    opr_light_volume *light_volume = job->light_volume ? job->light_volume : &(opr_light_volume){0};
    const size_t depth = (size_t)film->width * (size_t)film->height * 4;
    const size_t pixels = opr_picture_bytes(film->width, film->height, film->pixel_format);
    const size_t layers = (size_t)film->layers.count;
    const size_t colors = opr_picture_bytes(film->width, film->height, film->layer_format);
    const size_t shadows = (size_t)light_volume->shadow_width *
                           (size_t)light_volume->shadow_height * 4 *
                           (size_t)light_volume->shadows.count;
    transfer list[] = {
        {.pointer = &film->depth[0], .bytes = depth, .is_input = true},
        {.pointer = &film->depth[1], .bytes = depth, .is_input = true},
        {.pointer = &film->layers.depths, .bytes = layers * depth, .is_input = true},
        {.pointer = &film->layers.colors, .bytes = layers * colors, .is_input = true},
        {.pointer = &light_volume->shadows.depths, .bytes = shadows, .is_input = true},
        {.pointer = &light_volume->shadows.colors, .bytes = shadows, .is_input = true},
        {.pointer = &film->pixels[0], .bytes = pixels},
        {.pointer = &film->pixels[1], .bytes = pixels},
        {.pointer = &film->surface_depth, .bytes = depth},
    };
    OPR_TRY(opr_cuda_stage(self, list, OPR_COUNT(list), err));
    OPR_TRY(launch(self, job, count, err));
    return opr_cuda_unstage(self, list, OPR_COUNT(list), err);
}

opr_status opr_cuda_run(cuda_device *self, const opr_job *job, bool count_samples,
                        opr_memory memory, opr_error *err)
{
    opr_job own = *job;
    return memory == OPR_MEMORY_HOST ? launch_through_host(self, &own, count_samples, err)
                                     : launch(self, &own, count_samples, err);
}
