#include "bench/measure.h"

#include "util/common.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_UPS = 3, RUNS = 21 };
static const double allowance_ms = 500;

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

opr_status measure_product(const bench_case *job, int view, double step_voxels,
                           const opr_target *target, double *ms, double *samples, opr_error *err)
{
    const bench_camera camera =
        bench_camera_for(job->scene, view, (double)job->width / job->height);
    const opr_instance *instance =
        opr_instance(.volume = job->scene->volume, .transfer = job->transfer);
    product_run run = {
        .renderer = job->renderer,
        .scene = *opr_scene(.instances = instance, .instance_count = 1, .view = camera.view,
                            .projection = camera.projection, .step_voxels = step_voxels,
                            .end_opacity = BENCH_END_OPACITY),
        .target = target,
        .stats = {.struct_size = sizeof(opr_render_stats)},
    };
    if (samples) {
        run.scene.count_samples = true;
        OPR_TRY(run_product(&run, ms, err));
        *samples = (double)run.stats.samples;
        run.scene.count_samples = false;
    }
    return median_ms(run_product, &run, ms, err);
}

// The textbook loop is a CUDA kernel, so here there is nothing to compare with.
opr_status measure_case_on_cpu(const bench_case *job, case_result *result, opr_error *err)
{
    *result = (case_result){0, 0, NAN, NAN, NAN, NAN, NAN};
    const size_t bytes = (size_t)job->width * (size_t)job->height * 4;
    void *pixels = malloc(bytes);
    opr_status status = pixels ? OPR_OK : opr_fail_memory(err, bytes, "the picture");
    for (int view = 0; view < BENCH_VIEWS && status == OPR_OK; view++) {
        double ms = 0, samples = 0;
        status = measure_product(
            job, view, BENCH_STEP_VOXELS,
            opr_target(.width = job->width, .height = job->height, .pixels = pixels), &ms, &samples,
            err);
        result->ms += ms / BENCH_VIEWS;
        result->samples += samples / BENCH_VIEWS;
    }
    free(pixels);
    return status;
}
