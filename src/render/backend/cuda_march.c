// One march on the GPU: its inputs, its kernels and their timing.
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"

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

static opr_status load_marcher(cuda_device *self, opr_job *job, opr_error *err)
{
    const opr_field *field = &job->params.medium.field;
    if (opr_may_fuse(&job->params, job->features) && field->cuda.gradients &&
        field->type != OPR_F32)
        job->features |= OPR_FEATURE_FUSED;
    if (job->integrator == OPR_INTEGRATOR_SIMPLE || (job->features & OPR_FEATURE_MULTI) ||
        self->loaded[job->features])
        return OPR_OK;
    OPR_TRY(opr_cuda_check(opr_cuda_load_marcher(job->features), "load the marcher", err));
    self->loaded[job->features] = true;
    return OPR_OK;
}

static cudaError_t launch_marcher(cuda_device *self, const opr_job *job,
                                  unsigned long long *samples)
{
    if (job->integrator == OPR_INTEGRATOR_SIMPLE)
        return opr_cuda_march_simple(&job->params, job->features, samples, self->stream);
    return (job->features & OPR_FEATURE_MULTI ? opr_cuda_march_multi : opr_cuda_march)(
        &job->params, job->features, self->multiprocessors, &self->resident->queue, samples,
        self->stream);
}

static opr_status launch(cuda_device *self, opr_job *job, bool count, opr_error *err)
{
    const size_t slot = self->renders % RECORDS;
    record *r = &self->records[slot];
    unsigned long long *samples = count ? &self->resident->samples : NULL;
    OPR_TRY(load_marcher(self, job, err));
    if (job->features & (OPR_GENERAL_FEATURES | OPR_FEATURE_MULTI | OPR_FEATURE_SHADOWED))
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
    OPR_TRY(opr_cuda_check(launch_marcher(self, job, samples), "march", err));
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
    const size_t depth = (size_t)film->depth_width * (size_t)film->depth_height * 4;
    const size_t pixels = opr_picture_bytes(film->width, film->height, film->pixel_format);
    const size_t layers = depth * (size_t)film->layers.count;
    const size_t shadows = (size_t)light_volume->shadow_width *
                           (size_t)light_volume->shadow_height * 4 *
                           (size_t)light_volume->shadows.count;
    transfer list[] = {
        {.pointer = &film->depth[0], .bytes = depth, .is_input = true},
        {.pointer = &film->depth[1], .bytes = depth, .is_input = true},
        {.pointer = &film->layers.depths, .bytes = layers, .is_input = true},
        {.pointer = &film->layers.colors, .bytes = layers, .is_input = true},
        {.pointer = &light_volume->shadows.depths, .bytes = shadows, .is_input = true},
        {.pointer = &light_volume->shadows.colors, .bytes = shadows, .is_input = true},
        {.pointer = &film->pixels[0], .bytes = pixels},
        {.pointer = &film->pixels[1], .bytes = pixels},
        {.pointer = &film->surface_depth, .bytes = (size_t)film->width * (size_t)film->height * 4},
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
