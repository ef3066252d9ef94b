// The product beside the textbook loop, on one scene.
#include "bench/measure.h"
#include "bench/textbook.h"
#include "render/cuda_check.h"

#include <math.h>
#include <stdlib.h>

// The table spans only the ramp, so it is small enough to stay in cache: the baseline at its best.
enum { TABLE_SIZE = 256 };
static const float converged_step = 1.0F / 16;

enum { TEXTBOOK, CONVERGED, PRODUCT, PICTURES };

typedef struct rig {
    const bench_case *job;
    cudaArray_t voxels, table;
    cudaEvent_t start, stop;
    textbook_job textbook;
    float *depth;
    unsigned long long *counter;
    size_t bytes; // of one picture
    uint8_t *pictures[PICTURES];
    double fetches;
} rig;

#define CUDA_TRY(call) OPR_TRY(opr_cuda_check(call, "run the benchmark", err))

static opr_status bind_texture(cudaArray_t array, enum cudaTextureReadMode mode,
                               cudaTextureObject_t *out, opr_error *err)
{
    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = array};
    const struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModeLinear,
        .readMode = mode};
    CUDA_TRY(cudaCreateTextureObject(out, &resource, &sampler, NULL));
    return OPR_OK;
}

static opr_status upload_scene(rig *self, opr_error *err)
{
    const bench_scene *scene = self->job->scene;
    textbook_job *textbook = &self->textbook;
    const struct cudaExtent extent = {(size_t)scene->size[0], (size_t)scene->size[1],
                                      (size_t)scene->size[2]};
    const struct cudaChannelFormatDesc shorts = {16, 0, 0, 0, cudaChannelFormatKindUnsigned};
    const struct cudaChannelFormatDesc colors = {32, 32, 32, 32, cudaChannelFormatKindFloat};
    CUDA_TRY(cudaMalloc3DArray(&self->voxels, &shorts, extent, 0));
    const struct cudaMemcpy3DParms copy = {
        .srcPtr = {scene->voxels, extent.width * 2, extent.width, extent.height},
        .dstArray = self->voxels,
        .extent = extent,
        .kind = cudaMemcpyHostToDevice};
    CUDA_TRY(cudaMemcpy3D(&copy));
    CUDA_TRY(cudaMallocArray(&self->table, &colors, TABLE_SIZE, 0, 0));
    OPR_TRY(bind_texture(self->voxels, cudaReadModeNormalizedFloat, &textbook->volume, err));
    OPR_TRY(bind_texture(self->table, cudaReadModeElementType, &textbook->table, err));

    const double per_value = (TABLE_SIZE - 1) / (scene->ramp.high - scene->ramp.low);
    textbook->table_scale = (float)(scene->slope * UINT16_MAX * per_value);
    textbook->table_offset = (float)((scene->intercept - scene->ramp.low) * per_value + 0.5);
    memcpy(textbook->size, scene->size, sizeof textbook->size);
    return OPR_OK;
}

static opr_status set_up(rig *self, opr_error *err)
{
    const bench_case *job = self->job;
    self->textbook = (textbook_job){.width = job->width, .height = job->height, .lit = job->lit};
    const size_t pixels = (size_t)job->width * (size_t)job->height;
    self->bytes = pixels * 4;
    for (int i = 0; i < PICTURES; i++) {
        self->pictures[i] = malloc(self->bytes);
        if (!self->pictures[i])
            return opr_fail_memory(err, self->bytes, "the benchmark");
    }
    CUDA_TRY(cudaEventCreate(&self->start));
    CUDA_TRY(cudaEventCreate(&self->stop));
    CUDA_TRY(cudaMalloc((void **)&self->textbook.pixels, self->bytes));
    CUDA_TRY(cudaMalloc((void **)&self->counter, sizeof *self->counter));

    // The product reads a depth for every pixel, as it does in a real frame.
    const float far = 1;
    for (size_t i = 0; i < pixels; i++)
        memcpy(self->pictures[0] + i * sizeof far, &far, sizeof far);
    CUDA_TRY(cudaMalloc((void **)&self->depth, self->bytes));
    CUDA_TRY(cudaMemcpy(self->depth, self->pictures[0], self->bytes, cudaMemcpyHostToDevice));
    return upload_scene(self, err);
}

static void tear_down(rig *self)
{
    for (int i = 0; i < PICTURES; i++)
        free(self->pictures[i]);
    opr_cuda_ignore(cudaDestroyTextureObject(self->textbook.volume));
    opr_cuda_ignore(cudaDestroyTextureObject(self->textbook.table));
    opr_cuda_ignore(cudaFreeArray(self->voxels));
    opr_cuda_ignore(cudaFreeArray(self->table));
    opr_cuda_ignore(cudaFree(self->textbook.pixels));
    opr_cuda_ignore(cudaFree(self->counter));
    opr_cuda_ignore(cudaFree(self->depth));
    opr_cuda_ignore(cudaEventDestroy(self->start));
    opr_cuda_ignore(cudaEventDestroy(self->stop));
}

static opr_status set_step(rig *self, float step, opr_error *err)
{
    const bench_scene *scene = self->job->scene;
    const double units = step * scene->voxel_mm / scene->ramp.unit_mm;
    float table[TABLE_SIZE][4];
    for (int i = 0; i < TABLE_SIZE; i++) {
        const double t = i / (TABLE_SIZE - 1.0);
        for (int c = 0; c < 3; c++)
            table[i][c] = (float)(bench_colors[0][c] * (1 - t) + bench_colors[1][c] * t);
        table[i][3] = (float)(1 - pow(1 - scene->ramp.top * t, units));
    }
    self->textbook.step = step;
    CUDA_TRY(cudaMemcpy2DToArray(self->table, 0, 0, table, sizeof table, sizeof table, 1,
                                 cudaMemcpyHostToDevice));
    return OPR_OK;
}

static opr_status stop_clock(rig *self, double *ms, opr_error *err)
{
    float elapsed = 0;
    CUDA_TRY(cudaEventRecord(self->stop, NULL));
    CUDA_TRY(cudaEventSynchronize(self->stop));
    CUDA_TRY(cudaEventElapsedTime(&elapsed, self->start, self->stop));
    *ms = elapsed;
    return OPR_OK;
}

static opr_status run_textbook(void *user, double *ms, opr_error *err)
{
    rig *self = user;
    CUDA_TRY(cudaEventRecord(self->start, NULL));
    CUDA_TRY(textbook_march(&self->textbook));
    return stop_clock(self, ms, err);
}

static opr_status run_fetch_probe(void *user, double *ms, opr_error *err)
{
    rig *self = user;
    CUDA_TRY(cudaEventRecord(self->start, NULL));
    CUDA_TRY(probe_fetch_rate(self->textbook.volume, self->textbook.pixels, &self->fetches));
    return stop_clock(self, ms, err);
}

static opr_status keep_picture(rig *self, int which, opr_error *err)
{
    CUDA_TRY(cudaMemcpy(self->pictures[which], self->textbook.pixels, self->bytes,
                        cudaMemcpyDeviceToHost));
    CUDA_TRY(
        cudaMemset(self->textbook.pixels, 0x55, self->bytes)); // so it cannot pass for the next
    return OPR_OK;
}

static opr_status count_visible(rig *self, double *visible, opr_error *err)
{
    unsigned long long count = 0;
    textbook_job counting = self->textbook;
    counting.visible = self->counter;
    CUDA_TRY(cudaMemset(self->counter, 0, sizeof count));
    CUDA_TRY(textbook_march(&counting));
    CUDA_TRY(cudaMemcpy(&count, self->counter, sizeof count, cudaMemcpyDeviceToHost));
    *visible = (double)count;
    return OPR_OK;
}

static double mean_square_error(const rig *self, int a, int b)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < self->bytes; i++) {
        const int difference = self->pictures[a][i] - self->pictures[b][i];
        sum += (uint64_t)(difference * difference);
    }
    return (double)sum / (double)self->bytes;
}

typedef struct view_result {
    double textbook_ms, visible, ms, samples, default_ms;
    double mismatch, textbook_error, default_error; // mean square errors
} view_result;

static opr_status measure_view(rig *self, int view, view_result *r, opr_error *err)
{
    const bench_case *job = self->job;
    self->textbook.camera = bench_camera_for(job->scene, view, (double)job->width / job->height);
    OPR_TRY(set_step(self, converged_step, err));
    CUDA_TRY(textbook_march(&self->textbook));
    OPR_TRY(keep_picture(self, CONVERGED, err));

    OPR_TRY(set_step(self, (float)BENCH_STEP_VOXELS, err));
    OPR_TRY(count_visible(self, &r->visible, err));
    OPR_TRY(median_ms(run_textbook, self, &r->textbook_ms, err));
    OPR_TRY(keep_picture(self, TEXTBOOK, err));
    r->textbook_error = mean_square_error(self, TEXTBOOK, CONVERGED);

    const opr_target *target =
        opr_target(.width = job->width, .height = job->height, .pixels = self->textbook.pixels,
                   .depth = self->depth, .memory = OPR_MEMORY_DEVICE);
    OPR_TRY(measure_product(job, view, BENCH_STEP_VOXELS, target, &r->ms, &r->samples, err));
    OPR_TRY(keep_picture(self, PRODUCT, err));
    r->mismatch = mean_square_error(self, PRODUCT, TEXTBOOK);

    OPR_TRY(measure_product(job, view, 0, target, &r->default_ms, NULL, err));
    OPR_TRY(keep_picture(self, PRODUCT, err));
    r->default_error = mean_square_error(self, PRODUCT, CONVERGED);
    return OPR_OK;
}

static opr_status measure_views(rig *self, case_result *result, opr_error *err)
{
    *result = (case_result){0};
    double mismatch = 0, excess_error = 0, probe_ms = 0;
    for (int view = 0; view < BENCH_VIEWS; view++) {
        view_result r = {0};
        OPR_TRY(measure_view(self, view, &r, err));
        result->textbook_ms += r.textbook_ms / BENCH_VIEWS;
        result->visible_samples += r.visible / BENCH_VIEWS;
        result->ms += r.ms / BENCH_VIEWS;
        result->samples += r.samples / BENCH_VIEWS;
        result->equal_error_ms += r.default_ms / BENCH_VIEWS;
        mismatch += r.mismatch / BENCH_VIEWS;
        excess_error += r.default_error - r.textbook_error;
    }
    if (excess_error > 0)
        result->equal_error_ms = NAN;
    // Identical pictures count as differing by one level in one byte, to keep the figure finite.
    result->psnr_db = 10 * log10(255 * 255 / fmax(mismatch, 1 / (double)self->bytes));
    OPR_TRY(median_ms(run_fetch_probe, self, &probe_ms, err));
    result->floor_ms =
        result->visible_samples * (self->job->lit ? 2 : 1) * probe_ms / self->fetches;
    return OPR_OK;
}

opr_status measure_case_on_cuda(const bench_case *job, case_result *result, opr_error *err)
{
    rig self = {.job = job};
    opr_status status = set_up(&self, err);
    if (status == OPR_OK)
        status = measure_views(&self, result, err);
    tear_down(&self);
    return status;
}
