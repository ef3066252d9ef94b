// The product's filters beside a plain kernel that fetches every tap from a texture, and beside a
// copy of the picture, which no filter can beat.
#include "bench/measure.h"
#include "bench/textbook.h"
#include "render/backend/cuda_check.h"

#include <math.h>
#include <stdlib.h>

#define CUDA_TRY(call) OPR_TRY(opr_cuda_check(call, "run the benchmark", err))

// One launch is too short to time by itself.
enum { BATCH = 20, MAX_WEIGHTS = OPR_MAX_KERNEL_SIDE * OPR_MAX_KERNEL_SIDE };

const filter_case filter_cases[FILTER_CASES] = {
    {"5x5", 5, 0}, {"gaussian", 129, 16}, {"64x64", 64, 0}};

typedef struct rig {
    opr_renderer *renderer;
    opr_filter *filter;
    int width, height;
    size_t bytes;
    uint32_t *noise, *source, *result;
    float *weights;
    cudaArray_t array;
    cudaEvent_t start, stop;
    plain_filter_job plain;
    opr_status (*step)(struct rig *self, opr_error *err);
} rig;

static uint32_t next_random(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

static opr_status set_up(rig *self, opr_error *err)
{
    const size_t row = (size_t)self->width * 4, rows = (size_t)self->height;
    self->bytes = row * rows;
    self->noise = malloc(self->bytes);
    if (!self->noise)
        return opr_fail_memory(err, self->bytes, "the benchmark");
    uint32_t seed = 1;
    for (size_t i = 0; i < self->bytes / 4; i++)
        self->noise[i] = next_random(&seed);
    CUDA_TRY(cudaEventCreate(&self->start));
    CUDA_TRY(cudaEventCreate(&self->stop));
    CUDA_TRY(cudaMalloc((void **)&self->source, self->bytes));
    CUDA_TRY(cudaMalloc((void **)&self->result, self->bytes));
    CUDA_TRY(cudaMalloc((void **)&self->weights, MAX_WEIGHTS * sizeof(float)));
    CUDA_TRY(cudaMemcpy(self->source, self->noise, self->bytes, cudaMemcpyHostToDevice));

    const struct cudaChannelFormatDesc format = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    CUDA_TRY(cudaMallocArray(&self->array, &format, (size_t)self->width, rows, 0));
    CUDA_TRY(cudaMemcpy2DToArray(self->array, 0, 0, self->noise, row, row, rows,
                                 cudaMemcpyHostToDevice));
    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = self->array};
    const struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
        .readMode = cudaReadModeNormalizedFloat};
    CUDA_TRY(cudaCreateTextureObject(&self->plain.source, &resource, &sampler, NULL));
    self->plain.width = self->width;
    self->plain.height = self->height;
    self->plain.weights = self->weights;
    self->plain.pixels = self->result;
    return OPR_OK;
}

static void tear_down(rig *self)
{
    opr_filter_destroy(&self->filter);
    free(self->noise);
    opr_cuda_ignore(cudaDestroyTextureObject(self->plain.source));
    opr_cuda_ignore(cudaFreeArray(self->array));
    opr_cuda_ignore(cudaFree(self->source));
    opr_cuda_ignore(cudaFree(self->result));
    opr_cuda_ignore(cudaFree(self->weights));
    opr_cuda_ignore(cudaEventDestroy(self->start));
    opr_cuda_ignore(cudaEventDestroy(self->stop));
}

// The square kernels are random, and so not separable.
static opr_status choose_filter(rig *self, const filter_case *which, opr_error *err)
{
    static float weights[MAX_WEIGHTS];
    const int side = which->side, count = which->sigma > 0 ? side : side * side;
    uint32_t seed = 2;
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] = which->sigma > 0
                                ? (float)exp(-0.5 * pow((i - (side - 1) / 2.0) / which->sigma, 2))
                                : (float)(next_random(&seed) % 1000);
    for (int i = 0; i < count; i++)
        weights[i] /= sum;
    CUDA_TRY(cudaMemcpy(self->weights, weights, sizeof weights, cudaMemcpyHostToDevice));
    opr_filter_destroy(&self->filter);
    self->plain.columns = side;
    self->plain.rows = which->sigma > 0 ? 1 : side;
    return opr_filter_create(
        opr_filter_params(.kind = which->sigma > 0 ? OPR_FILTER_BLUR : OPR_FILTER_KERNEL,
                          .sigma = which->sigma, .width = side, .height = side, .weights = weights),
        &self->filter, err);
}

static opr_status copy(rig *self, opr_error *err)
{
    CUDA_TRY(
        cudaMemcpyAsync(self->result, self->source, self->bytes, cudaMemcpyDeviceToDevice, NULL));
    return OPR_OK;
}

static opr_status filter(rig *self, opr_error *err)
{
    return opr_filter_apply(self->renderer, self->filter, self->source,
                            opr_target(.width = self->width, .height = self->height,
                                       .pixels = self->result, .memory = OPR_MEMORY_DEVICE),
                            err);
}

// The plain Gaussian gets two passes too, and is spared the copy between them.
static opr_status filter_plainly(rig *self, opr_error *err)
{
    plain_filter_job job = self->plain;
    CUDA_TRY(plain_filter(&job));
    if (job.rows == 1) {
        job.rows = job.columns;
        job.columns = 1;
        CUDA_TRY(plain_filter(&job));
    }
    return OPR_OK;
}

static opr_status run_batch(void *user, double *ms, opr_error *err)
{
    rig *self = user;
    float elapsed = 0;
    CUDA_TRY(cudaEventRecord(self->start, NULL));
    for (int i = 0; i < BATCH; i++)
        OPR_TRY(self->step(self, err));
    CUDA_TRY(cudaEventRecord(self->stop, NULL));
    CUDA_TRY(cudaEventSynchronize(self->stop));
    CUDA_TRY(cudaEventElapsedTime(&elapsed, self->start, self->stop));
    *ms = elapsed / BATCH;
    return OPR_OK;
}

static opr_status measure_all(rig *self, filter_results *results, opr_error *err)
{
    OPR_TRY(set_up(self, err));
    self->step = copy;
    OPR_TRY(median_ms(run_batch, self, &results->copy_ms, err));
    for (int i = 0; i < FILTER_CASES; i++) {
        OPR_TRY(choose_filter(self, &filter_cases[i], err));
        self->step = filter;
        OPR_TRY(median_ms(run_batch, self, &results->ms[i], err));
        self->step = filter_plainly;
        OPR_TRY(median_ms(run_batch, self, &results->texture_ms[i], err));
    }
    return OPR_OK;
}

opr_status measure_filters(opr_renderer *renderer, int width, int height, filter_results *results,
                           opr_error *err)
{
    rig self = {.renderer = renderer, .width = width, .height = height};
    const opr_status status = measure_all(&self, results, err);
    tear_down(&self);
    return status;
}
