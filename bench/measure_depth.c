// Times the depth hand-over by itself. It calls the same stages as opr_gl_draw(), state guard
// included, but puts a kernel that only reads in the marcher's place.
#include "bench/measure.h"
#include "gl/pipeline.h"

#if OPR_HAVE_CUDA
#include "bench/textbook.h"
#include "render/backend/cuda_check.h"
#endif

typedef struct depth_run {
    opr_gl *gl;
    opr_depth_mode mode;
    bool warm;
    void *staging; // on the device, where CUDA is in use
} depth_run;

// Stripes at different depths, so that the driver cannot keep the buffer as one cleared value.
static void draw_frame(void)
{
    enum { STRIPES = 16 };
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < STRIPES; i++) {
        glScissor(i * viewport[2] / STRIPES + i, 0, viewport[2], viewport[3]);
        glClearDepth(0.9 - 0.05 * i);
        glClearColor((float)i / STRIPES, 0.5F, 0.25F, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    }
    glDisable(GL_SCISSOR_TEST);
    glFinish();
}

static opr_status read_all(const depth_run *run, opr_error *err)
{
    const opr_exchange *exchange = &run->gl->exchange;
    const uint32_t *words = exchange->mapped[OPR_BUFFER_DEPTH];
    const size_t count = opr_surface_pixels(&run->gl->surface);
#if OPR_HAVE_CUDA
    if (run->staging) {
        cudaError_t result = cudaSuccess;
        if (exchange->layout.link->memory == OPR_MEMORY_HOST) {
            result = cudaMemcpyAsync(run->staging, words, count * 4, cudaMemcpyHostToDevice, NULL);
            words = run->staging;
        }
        if (result == cudaSuccess)
            result = probe_read_all(words, count, run->staging);
        return opr_cuda_check(result, "read depth", err);
    }
#endif
    (void)err;
    uint32_t mixed = 0;
    for (size_t i = 0; i < count; i++)
        mixed ^= words[i];
    *(uint32_t *)exchange->mapped[OPR_BUFFER_PIXELS] = mixed;
    return OPR_OK;
}

static opr_status hand_over_and_read(const depth_run *run, opr_error *err)
{
    opr_gl *gl = run->gl;
    OPR_TRY(opr_pipeline_inspect(gl, err));
    opr_exchange *exchange = &gl->exchange;
    opr_depth_mode mode = OPR_DEPTH_MODE_OFF;
    OPR_TRY(opr_choose_mode(gl, run->mode, &mode, err));
    if (mode == OPR_DEPTH_MODE_OFF && run->warm) // the first run allocates the buffer
        glReadPixels(0, 0, gl->surface.width, gl->surface.height, GL_RGBA, GL_UNSIGNED_BYTE,
                     opr_exchange_bind(exchange, OPR_BUFFER_DEPTH, 0, GL_PIXEL_PACK_BUFFER));
    OPR_TRY(opr_hand_over(gl, mode, true, err));
    return opr_exchange_unmap(exchange, read_all(run, err), err);
}

static opr_status run_once(void *user, double *ms, opr_error *err)
{
    depth_run *run = user;
    draw_frame();
    const double start = opr_now_ms();
    OPR_TRY(opr_pipeline_enter(run->gl, err));
    OPR_TRY(opr_pipeline_leave(run->gl, hand_over_and_read(run, err), err));
    run->warm = true;
#if OPR_HAVE_CUDA
    if (run->staging)
        OPR_TRY(opr_cuda_check(cudaStreamSynchronize(NULL), "read depth", err));
#endif
    *ms = opr_now_ms() - start;
    return OPR_OK;
}

opr_status measure_depth(opr_gl *gl, opr_depth_mode mode, double *ms, opr_error *err)
{
    depth_run run = {.gl = gl, .mode = mode};
    draw_frame();
    OPR_TRY(opr_gl_check_depth_mode(gl, mode, err));
#if OPR_HAVE_CUDA
    const size_t bytes = opr_surface_pixels(&gl->surface) * 4;
    if (opr_renderer_describe(gl->renderer)->backend == OPR_BACKEND_CUDA)
        OPR_TRY(opr_cuda_check_memory(cudaMalloc(&run.staging, bytes), bytes, "depth", err));
#endif
    const opr_status status = median_ms(run_once, &run, ms, err);
#if OPR_HAVE_CUDA
    if (run.staging)
        opr_cuda_ignore(cudaFree(run.staging));
#endif
    return status;
}

typedef struct frame_run {
    opr_gl *gl;
    opr_depth_mode mode;
    const opr_scene *scene;
} frame_run;

static opr_status draw_once(void *user, double *ms, opr_error *err)
{
    const frame_run *run = user;
    draw_frame();
    const double start = opr_now_ms();
    OPR_TRY(opr_gl_draw(run->gl, run->scene, opr_gl_draw_params(.depth_mode = run->mode), err));
    glFinish();
    *ms = opr_now_ms() - start;
    opr_gl_stats stats = {.struct_size = sizeof stats};
    OPR_TRY(opr_gl_get_stats(run->gl, true, &stats, err));
    *ms -= stats.march_ms;
    return OPR_OK;
}

// One voxel of fog, which is quick to march. Seen from inside, it covers every pixel.
opr_status measure_frame(opr_gl *gl, opr_depth_mode mode, bool in_view, double *ms, opr_error *err)
{
    static const uint8_t voxel = 1;
    bench_scene fog = {.function = {2, {{0, 0}, {1, 0.5}}},
                       .unit_mm = 1,
                       .size = {1, 1, 1},
                       .voxel_mm = 1,
                       .slice_mm = 1};
    bench_camera camera = bench_camera_for(&fog, 0, (double)gl->surface.width / gl->surface.height);
    if (!in_view)
        memset(&camera.view[12], 0, 3 * sizeof *camera.view);
    opr_transfer *transfer = NULL;
    opr_status status = opr_volume_create(
        opr_volume_params(.size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel), &fog.volume, err);
    if (status == OPR_OK)
        status = bench_transfer(&fog, false, &transfer, err);
    frame_run run = {
        gl, mode,
        opr_scene(.instances = opr_instance(.volume = fog.volume, .transfer = transfer),
                  .instance_count = 1, .view = camera.view, .projection = camera.projection)};
    if (status == OPR_OK)
        status = median_ms(draw_once, &run, ms, err);
    opr_transfer_destroy(&transfer);
    bench_scene_release(&fog);
    return status;
}
