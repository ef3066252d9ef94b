// The product beside the textbook loop, on one scene.
#include "bench/measure.h"
#include "bench/textbook.h"
#include "core/transfer.h"
#include "render/backend/cuda_check.h"

#include <math.h>
#include <stdlib.h>

// The table spans only the function's points, so it is small enough to stay in cache: the baseline
// at its best.
enum { TABLE_SIZE = 256 };

enum { TEXTBOOK, CONVERGED, PLAIN, PRODUCT, PICTURES };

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

    const opr_opacity_point *points = scene->function.points;
    const double low = points[0].value, high = points[scene->function.count - 1].value;
    const double per_value = (TABLE_SIZE - 1) / (high - low);
    textbook->z_scale = (float)(scene->voxel_mm / scene->slice_mm);
    textbook->table_scale = (float)(scene->slope * UINT16_MAX * per_value);
    textbook->table_offset = (float)((scene->intercept - low) * per_value + 0.5);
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
    CUDA_TRY(cudaMalloc((void **)&self->depth, self->bytes));
    return upload_scene(self, err);
}

// The product reads a depth for every pixel, as it does in a real frame.
static opr_status set_depth(rig *self, float depth, opr_error *err)
{
    for (size_t byte = 0; byte < self->bytes; byte += sizeof depth)
        memcpy(self->pictures[PRODUCT] + byte, &depth, sizeof depth);
    CUDA_TRY(cudaMemcpy(self->depth, self->pictures[PRODUCT], self->bytes, cudaMemcpyHostToDevice));
    return OPR_OK;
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
    const double units = step * scene->voxel_mm / scene->unit_mm;
    const opr_opacity_point *points = scene->function.points;
    const double low = points[0].value, high = points[scene->function.count - 1].value;
    float table[TABLE_SIZE][4];
    for (int i = 0; i < TABLE_SIZE; i++) {
        const double t = i / (TABLE_SIZE - 1.0);
        for (int c = 0; c < 3; c++)
            table[i][c] = (float)(bench_colors[0][c] * (1 - t) + bench_colors[1][c] * t);
        const double opacity =
            opr_opacity_at(opr_transfer_describe(self->job->transfer), low + (high - low) * t);
        table[i][3] = (float)(1 - pow(1 - opacity, units));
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
    *visible += (double)count / BENCH_VIEWS;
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

static opr_target target_of(const rig *self)
{
    return *opr_target(.width = self->job->width, .height = self->job->height,
                       .pixels = self->textbook.pixels, .depth = self->depth,
                       .memory = OPR_MEMORY_DEVICE);
}

static opr_status run_product(const rig *self, int view, sampling how, double *ms, double *samples,
                              opr_error *err)
{
    const opr_target target = target_of(self);
    return measure_product(self->job, view, how, &target, ms, samples, err);
}

// Aims the textbook loop, and times the product at its samples.
static opr_status measure_samples(rig *self, int view, case_result *r, opr_error *err)
{
    const bench_case *job = self->job;
    self->textbook.camera = bench_camera_for(job->scene, view, (double)job->width / job->height);
    OPR_TRY(set_step(self, (float)BENCH_STEP_VOXELS, err));
    OPR_TRY(count_visible(self, &r->visible_samples, err));
    OPR_TRY(set_depth(self, 1, err));
    return run_product(self, view, TEXTBOOK_SAMPLES, &r->ms, &r->samples, err);
}

// Mean square errors, summed over the views.
typedef struct errors {
    double mismatch;          // between the textbook loop and plain steps
    double textbook, product; // against the textbook loop's converged picture
    double plain, by_default; // against the product's
} errors;

static opr_status measure_view(rig *self, int view, case_result *r, errors *sums, opr_error *err)
{
    OPR_TRY(measure_samples(self, view, r, err));
    OPR_TRY(keep_picture(self, PLAIN, err));
    double ms = 0;
    OPR_TRY(median_ms(run_textbook, self, &ms, err));
    r->textbook_ms += ms / BENCH_VIEWS;
    OPR_TRY(keep_picture(self, TEXTBOOK, err));
    sums->mismatch += mean_square_error(self, PLAIN, TEXTBOOK);

    OPR_TRY(set_step(self, (float)BENCH_CONVERGED_STEP, err));
    CUDA_TRY(textbook_march(&self->textbook));
    OPR_TRY(keep_picture(self, CONVERGED, err));
    OPR_TRY(run_product(self, view, DEFAULT_SETTINGS, &r->default_ms, &r->default_samples, err));
    OPR_TRY(keep_picture(self, PRODUCT, err));
    sums->textbook += mean_square_error(self, TEXTBOOK, CONVERGED);
    sums->product += mean_square_error(self, PRODUCT, CONVERGED);

    OPR_TRY(run_product(self, view, CONVERGED_SAMPLES, NULL, NULL, err));
    OPR_TRY(keep_picture(self, CONVERGED, err));
    sums->plain += mean_square_error(self, PLAIN, CONVERGED);
    sums->by_default += mean_square_error(self, PRODUCT, CONVERGED);

    OPR_TRY(set_depth(self, self->textbook.camera.centre_depth, err));
    return run_product(self, view, DEFAULT_SETTINGS, &r->wall_ms, &r->wall_samples, err);
}

static double decibels(double summed_error, double least)
{
    return 10 * log10(255 * 255 / fmax(summed_error / BENCH_VIEWS, least));
}

// Gives the product's time, and its error against the textbook loop's converged picture.
static opr_status try_step(rig *self, double step_voxels, double *ms, double *error, opr_error *err)
{
    bench_case job = *self->job;
    job.step_voxels = step_voxels;
    const opr_target target = target_of(self);
    double samples = 0;
    *ms = *error = 0;
    OPR_TRY(set_step(self, (float)BENCH_CONVERGED_STEP, err));
    OPR_TRY(set_depth(self, 1, err));
    for (int view = 0; view < BENCH_VIEWS; view++) {
        self->textbook.camera = bench_camera_for(job.scene, view, (double)job.width / job.height);
        CUDA_TRY(textbook_march(&self->textbook));
        OPR_TRY(keep_picture(self, CONVERGED, err));
        OPR_TRY(measure_product(&job, view, DEFAULT_SETTINGS, &target, ms, &samples, err));
        OPR_TRY(keep_picture(self, PRODUCT, err));
        *error += mean_square_error(self, PRODUCT, CONVERGED);
    }
    return OPR_OK;
}

// The defaults leave an error that cannot be seen, which may still be more than the textbook's.
static opr_status find_equal_error(rig *self, double allowed, case_result *r, opr_error *err)
{
    r->equal_error_ms = r->error_ratio <= 1 ? r->default_ms : NAN;
    for (int tenths = 9; tenths >= 3 && isnan(r->equal_error_ms); tenths--) {
        double ms = 0, error = 0;
        OPR_TRY(try_step(self, tenths / 10.0, &ms, &error, err));
        r->equal_error_ms = error <= allowed ? fmax(ms, r->default_ms) : NAN;
    }
    return OPR_OK;
}

static opr_status measure_views(rig *self, case_result *result, opr_error *err)
{
    *result = (case_result){.memory_ratio = NAN};
    errors sums = {0};
    for (int view = 0; view < BENCH_VIEWS; view++)
        OPR_TRY(measure_view(self, view, result, &sums, err));
    // Identical pictures count as differing by one level in one byte, to keep the figures finite.
    const double least = 1 / (double)self->bytes;
    result->psnr_db = decibels(sums.mismatch, least);
    result->plain_db = decibels(sums.plain, least);
    result->default_db = decibels(sums.by_default, least);
    result->error_ratio = fmax(sums.product, least) / fmax(sums.textbook, least);
    OPR_TRY(find_equal_error(self, sums.textbook, result, err));
    double probe_ms = 0;
    OPR_TRY(median_ms(run_fetch_probe, self, &probe_ms, err));
    result->floor_ms =
        result->visible_samples * (self->job->lit ? 2 : 1) * probe_ms / self->fetches;
    return measure_edit(self->job, &result->edit_ms, err);
}

// The renderer has drawn nothing yet.
static opr_status measure_growth(rig *self, case_result *result, opr_error *err)
{
    *result = nothing_measured;
    result->ms = result->samples = result->visible_samples = 0;
    size_t before = 0, after = 0, total = 0;
    CUDA_TRY(cudaMemGetInfo(&before, &total));
    for (int view = 0; view < BENCH_VIEWS; view++)
        OPR_TRY(measure_samples(self, view, result, err));
    CUDA_TRY(cudaMemGetInfo(&after, &total));
    const int *size = self->job->scene->size;
    result->memory_ratio = ((double)before - (double)after) / (2.0 * size[0] * size[1] * size[2]);
    return OPR_OK;
}

static opr_status with_rig(const bench_case *job,
                           opr_status (*measure)(rig *self, case_result *result, opr_error *err),
                           case_result *result, opr_error *err)
{
    rig self = {.job = job};
    opr_status status = set_up(&self, err);
    if (status == OPR_OK)
        status = measure(&self, result, err);
    tear_down(&self);
    return status;
}

opr_status measure_case_on_cuda(const bench_case *job, case_result *result, opr_error *err)
{
    return with_rig(job, measure_views, result, err);
}

opr_status measure_growth_on_cuda(const bench_case *job, case_result *result, opr_error *err)
{
    bench_case own = *job;
    OPR_TRY(
        opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CUDA), &own.renderer, err));
    const opr_status status = with_rig(&own, measure_growth, result, err);
    opr_renderer_destroy(&own.renderer);
    return status;
}
