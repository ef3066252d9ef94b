#include "bench/measure_updates.h"

#include "base/common.h"

#include <stdlib.h>

#if OPR_HAVE_CUDA
#include "render/backend/cuda_check.h"
#endif

typedef struct update_run {
    opr_renderer *renderer;
    opr_volume *volume;
    opr_transfer *transfer;
    const opr_region *region; // NULL for the whole
    bench_camera camera;
} update_run;

static opr_status run_update(void *user, double *ms, opr_error *err)
{
    const update_run *run = user;
    uint32_t pixel = 0;
    const double start = opr_now_ms();
    OPR_TRY(run->region ? opr_volume_update_region(run->volume, run->region, NULL, err)
                        : opr_volume_update(run->volume, NULL, err));
    OPR_TRY(opr_render(
        run->renderer,
        opr_scene(.instances = opr_instance(.volume = run->volume, .transfer = run->transfer),
                  .instance_count = 1, .view = run->camera.view,
                  .projection = run->camera.projection),
        opr_target(.width = 1, .height = 1, .pixels = &pixel), err));
    *ms = opr_now_ms() - start;
    return OPR_OK;
}

static opr_status time_updates(opr_renderer *renderer, int side, const float *voxels,
                               opr_memory memory, update_result *result, opr_error *err)
{
    const bench_scene scene = {.size = {side, side, side}, .voxel_mm = 1, .slice_mm = 1};
    update_run run = {.renderer = renderer, .camera = bench_camera_for(&scene, 0, 1)};
    const int64_t middle = side / 2, part = (side + 15) / 16;
    opr_status status =
        opr_volume_create(opr_volume_params(.size = {side, side, side}, .type = OPR_F32,
                                            .voxels = voxels, .borrow = true, .memory = memory),
                          &run.volume, err);
    if (status == OPR_OK)
        status = opr_transfer_create(
            opr_transfer_params(.opacity = (opr_opacity_point[]){{0.5, 0}, {1, 0.05}},
                                .opacity_count = 2, .color = &(opr_color_point){0, {1, 1, 1}},
                                .color_count = 1),
            &run.transfer, err);
    if (status == OPR_OK)
        status = median_ms(run_update, &run, &result->whole_ms, err);
    run.region = &(opr_region){.origin = {middle, middle, middle}, .size = {part, part, part}};
    if (status == OPR_OK)
        status = median_ms(run_update, &run, &result->region_ms, err);
    opr_transfer_destroy(&run.transfer);
    opr_volume_destroy(&run.volume);
    return status;
}

// A ball that fades from 1 at its centre.
static void fill(float *voxels, int side)
{
    const float per_radius = 2 / (float)side;
    for (int k = 0; k < side; k++)
        for (int j = 0; j < side; j++)
            for (int i = 0; i < side; i++) {
                const float x = (float)i * per_radius - 1, y = (float)j * per_radius - 1,
                            z = (float)k * per_radius - 1;
                *voxels++ = 1 - (x * x + y * y + z * z);
            }
}

opr_status measure_updates(opr_renderer *renderer, int side, opr_memory memory,
                           update_result *result, opr_error *err)
{
    const size_t bytes = (size_t)side * (size_t)side * (size_t)side * sizeof(float);
    float *voxels = malloc(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the benchmark");
    fill(voxels, side);
    opr_status status = OPR_OK;
    if (memory == OPR_MEMORY_HOST)
        status = time_updates(renderer, side, voxels, memory, result, err);
#if OPR_HAVE_CUDA
    if (memory == OPR_MEMORY_DEVICE) {
        void *copy = NULL;
        status = opr_cuda_check_memory(cudaMalloc(&copy, bytes), bytes, "the benchmark", err);
        if (status == OPR_OK)
            status = opr_cuda_check(cudaMemcpy(copy, voxels, bytes, cudaMemcpyHostToDevice),
                                    "run the benchmark", err);
        if (status == OPR_OK)
            status = time_updates(renderer, side, copy, memory, result, err);
        opr_cuda_ignore(cudaFree(copy));
    }
#endif
    free(voxels);
    return status;
}
