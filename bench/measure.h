// The measurements. Whatever was not measured is NaN.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/scenes.h"

#include <opalray/gl.h>

// One scene, lit or not: means over its views.
typedef struct case_result {
    // At the textbook's samples.
    double ms, samples;
    double textbook_ms, floor_ms, visible_samples, psnr_db;

    // At the default settings.
    double default_ms, default_samples;
    double error_ratio;    // mean square error against a converged picture, over the textbook's
    double equal_error_ms; // at the longest step, up to the default, that keeps that ratio within 1
    double wall_ms, wall_samples; // with a wall through the middle
    double edit_ms; // from a new transfer function until all that depends on it is rebuilt

    // PSNR against the product's own converged picture.
    double plain_db, default_db;

    double memory_ratio; // what the GPU holds for the volume, over the voxels' bytes
} case_result;

extern const case_result nothing_measured;

typedef struct bench_case {
    opr_renderer *renderer;
    const bench_scene *scene;
    const opr_transfer *transfer;
    bool lit;
    int width, height;
    double step_voxels; // in place of the default settings' own, or 0
} bench_case;

// Calls `run`, which reports its own time, a few times to warm up and then until it has enough
// times or has used its allowance. Gives their median.
typedef opr_status (*timed_fn)(void *user, double *ms, opr_error *err);
opr_status median_ms(timed_fn run, void *user, double *ms, opr_error *err);

typedef enum sampling { TEXTBOOK_SAMPLES, DEFAULT_SETTINGS, CONVERGED_SAMPLES } sampling;

// The product's marcher on one view. Adds that view's share to `ms` and `samples`, or with NULL
// for those only draws.
opr_status measure_product(const bench_case *job, int view, sampling how, const opr_target *target,
                           double *ms, double *samples, opr_error *err);
opr_status measure_edit(const bench_case *job, double *ms, opr_error *err);

opr_status measure_case_on_cpu(const bench_case *job, case_result *result, opr_error *err);
opr_status measure_case_on_cuda(const bench_case *job, case_result *result, opr_error *err);

// Only `ms`, `samples`, `visible_samples` and `memory_ratio`, with a renderer of its own.
opr_status measure_growth_on_cuda(const bench_case *job, case_result *result, opr_error *err);

// From a finished frame in the current context until the marcher's device has read every depth.
// With OPR_DEPTH_MODE_OFF it is colour that is read, for scale.
opr_status measure_depth(opr_gl *gl, opr_depth_mode mode, double *ms, opr_error *err);

// From a finished frame until opr_gl_draw() has finished with it, less the march. The volume
// covers every pixel, or with `in_view` is a cube in the first view of the scenes.
opr_status measure_frame(opr_gl *gl, opr_depth_mode mode, bool in_view, double *ms, opr_error *err);

enum { FILTER_CASES = 3 };

typedef struct filter_case {
    const char *name;
    int side;
    double sigma; // 0 for a kernel that is not separable
} filter_case;

typedef struct filter_results {
    double copy_ms, ms[FILTER_CASES], texture_ms[FILTER_CASES];
} filter_results;

// These need CUDA.
extern const filter_case filter_cases[FILTER_CASES];
opr_status measure_filters(opr_renderer *renderer, int width, int height, filter_results *results,
                           opr_error *err);

#endif
