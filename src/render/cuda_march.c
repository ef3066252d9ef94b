// One march on the GPU: its inputs, its kernels and their timing.
#include "kernels/cuda/kernels.h"
#include "render/cuda_device.h"

// Parts do not depend on the camera, so a steady frame copies none.
static opr_status upload_parts(cuda_device *self, opr_frame *frame, opr_error *err)
{
    const size_t bytes = (size_t)(frame->part_count ? frame->part_count : 1) * sizeof(opr_part);
    if (memcmp(self->parts, frame->parts, bytes) != 0) {
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(self->resident->parts, frame->parts, bytes,
                                               cudaMemcpyHostToDevice, self->stream),
                               "upload the scene", err));
        memcpy(self->parts, frame->parts, bytes);
    }
    frame->parts = self->resident->parts;
    return OPR_OK;
}

static opr_status load_marcher(cuda_device *self, opr_job *job, opr_error *err)
{
    const opr_field *field = &job->frame.medium.field;
    if (opr_may_fuse(&job->frame, job->variant) && field->gradients && field->type != OPR_F32)
        job->variant |= OPR_VARIANT_FUSED;
    if ((job->variant & OPR_VARIANT_MIXTURE) || self->loaded[job->variant])
        return OPR_OK;
    OPR_TRY(opr_cuda_check(opr_cuda_load_marcher(job->variant), "load the marcher", err));
    self->loaded[job->variant] = true;
    return OPR_OK;
}

static opr_status launch(cuda_device *self, opr_job *job, bool count, opr_error *err)
{
    const size_t slot = self->renders % RECORDS;
    record *r = &self->records[slot];
    unsigned long long *samples = count ? &self->resident->samples : NULL;
    OPR_TRY(load_marcher(self, job, err));
    if (job->variant & (OPR_VARIANT_EXTRAS | OPR_VARIANT_SHADOWED))
        OPR_TRY(upload_parts(self, &job->frame, err));
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemsetAsync(samples, 0, sizeof *samples, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->start, self->stream));
    if (job->lamp) {
        job->lamp->parts = job->frame.parts;
        OPR_TRY(opr_cuda_check(opr_cuda_find_light(job->lamp, self->stream), "cast shadows", err));
        job->lamp->is_stale = false;
        opr_cuda_ignore(cudaEventRecord(r->lit, self->stream));
    }
    const bool mixed = job->variant & OPR_VARIANT_MIXTURE;
    OPR_TRY(opr_cuda_check((mixed ? opr_cuda_march_mixture : opr_cuda_march)(
                               &job->frame, job->variant, self->multiprocessors,
                               &self->resident->queue, samples, self->stream),
                           "march", err));
    opr_cuda_ignore(cudaEventRecord(r->stop, self->stream));
    if (count)
        OPR_TRY(opr_cuda_check(cudaMemcpyAsync(&self->samples[slot], samples, sizeof *samples,
                                               cudaMemcpyDeviceToHost, self->stream),
                               "count samples", err));
    opr_cuda_ignore(cudaEventRecord(r->done, self->stream));
    r->counted = count;
    r->has_light = job->lamp != NULL;
    self->renders++;
    return OPR_OK;
}

static opr_status launch_through_host(cuda_device *self, opr_job *job, bool count, opr_error *err)
{
    opr_film *film = &job->frame.film;
    opr_lamp *lamp = job->lamp ? job->lamp : &(opr_lamp){0};
    const size_t depth = (size_t)film->depth_width * (size_t)film->depth_height * 4;
    const size_t pixels = opr_picture_bytes(film->width, film->height, film->pixel_format);
    const size_t layers = depth * (size_t)film->layers.count;
    const size_t shadows =
        (size_t)lamp->shadow_width * (size_t)lamp->shadow_height * 4 * (size_t)lamp->shadows.count;
    transfer list[] = {
        {.pointer = &film->depth[0], .bytes = depth, .is_input = true},
        {.pointer = &film->depth[1], .bytes = depth, .is_input = true},
        {.pointer = &film->layers.depths, .bytes = layers, .is_input = true},
        {.pointer = &film->layers.colors, .bytes = layers, .is_input = true},
        {.pointer = &lamp->shadows.depths, .bytes = shadows, .is_input = true},
        {.pointer = &lamp->shadows.colors, .bytes = shadows, .is_input = true},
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
