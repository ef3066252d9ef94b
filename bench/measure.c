#include "bench/measure.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_UPS = 3, RUNS = 21 };
static const double allowance_ms = 500;

const case_result nothing_measured = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                                      NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

opr_status median_ms(timed_fn run, void *user, double *ms, opr_error *err)
{
    double times[RUNS];
    double start = opr_now_ms();
    for (int i = 0; i < WARM_UPS && opr_now_ms() - start < allowance_ms; i++)
        OPR_TRY(run(user, ms, err));
    start = opr_now_ms();
    size_t count = 0;
    do
        OPR_TRY(run(user, &times[count++], err));
    while (count < RUNS && opr_now_ms() - start < allowance_ms);
    qsort(times, count, sizeof *times, by_value);
    *ms = times[count / 2];
    return OPR_OK;
}

typedef struct product_run {
    opr_renderer *renderer;
    opr_scene scene;
    const opr_target *target;
    opr_render_stats stats;
} product_run;

static opr_status run_product(void *user, double *ms, opr_error *err)
{
    product_run *run = user;
    OPR_TRY(opr_render(run->renderer, &run->scene, run->target, err));
    OPR_TRY(opr_renderer_stats(run->renderer, true, &run->stats, err));
    *ms = run->stats.march_ms;
    return OPR_OK;
}

static opr_scene scene_for(const bench_case *job, const opr_instance *instance,
                           const bench_camera *camera, sampling how)
{
    const bool plain = how != DEFAULT_SETTINGS;
    const double step = how == CONVERGED_SAMPLES ? BENCH_CONVERGED_STEP : BENCH_STEP_VOXELS;
    return *opr_scene(.instances = instance, .instance_count = 1, .view = camera->view,
                      .projection = camera->projection, .end_opacity = BENCH_END_OPACITY,
                      .step_voxels = plain ? step : job->step_voxels, .plain_steps = plain,
                      .disable_jitter = plain);
}

opr_status measure_product(const bench_case *job, int view, sampling how, const opr_target *target,
                           double *ms, double *samples, opr_error *err)
{
    const bench_camera camera =
        bench_camera_for(job->scene, view, (double)job->width / job->height);
    const opr_instance *instance =
        opr_instance(.volume = job->scene->volume, .transfer = job->transfer);
    product_run run = {.renderer = job->renderer,
                       .scene = scene_for(job, instance, &camera, how),
                       .target = target,
                       .stats = {.struct_size = sizeof(opr_render_stats)}};
    double time = 0;
    run.scene.count_samples = true;
    OPR_TRY(run_product(&run, &time, err));
    if (!ms)
        return OPR_OK;
    *samples += (double)run.stats.samples / BENCH_VIEWS;
    run.scene.count_samples = false;
    OPR_TRY(median_ms(run_product, &run, &time, err));
    *ms += time / BENCH_VIEWS;
    return OPR_OK;
}

// The wall time of a render of one pixel.
static opr_status run_edit(void *user, double *ms, opr_error *err)
{
    const bench_case *job = user;
    const bench_camera camera = bench_camera_for(job->scene, 0, 1);
    opr_transfer *edited = NULL;
    OPR_TRY(opr_transfer_create(opr_transfer_describe(job->transfer), &edited, err));
    const opr_instance *instance = opr_instance(.volume = job->scene->volume, .transfer = edited);
    const opr_scene scene = scene_for(job, instance, &camera, DEFAULT_SETTINGS);
    uint32_t pixel = 0;
    const double start = opr_now_ms();
    const opr_status status = opr_render(
        job->renderer, &scene, opr_target(.width = 1, .height = 1, .pixels = &pixel), err);
    *ms = opr_now_ms() - start;
    opr_transfer_destroy(&edited);
    return status;
}

opr_status measure_edit(const bench_case *job, double *ms, opr_error *err)
{
    bench_case copy = *job;
    return median_ms(run_edit, &copy, ms, err);
}

// The textbook loop is a CUDA kernel, so here there is nothing to compare with.
opr_status measure_case_on_cpu(const bench_case *job, case_result *result, opr_error *err)
{
    *result = nothing_measured;
    result->ms = result->samples = 0;
    const size_t bytes = (size_t)job->width * (size_t)job->height * 4;
    void *pixels = malloc(bytes);
    const opr_target *target =
        opr_target(.width = job->width, .height = job->height, .pixels = pixels);
    opr_status status = pixels ? OPR_OK : opr_fail_memory(err, bytes, "the picture");
    for (int view = 0; view < BENCH_VIEWS && status == OPR_OK; view++)
        status = measure_product(job, view, TEXTBOOK_SAMPLES, target, &result->ms, &result->samples,
                                 err);
    free(pixels);
    return status == OPR_OK ? measure_edit(job, &result->edit_ms, err) : status;
}
