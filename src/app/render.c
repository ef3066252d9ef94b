// opalray render: one frame in an EGL pbuffer, written as a PNG.
#include "app/commands.h"
#include "app/stage.h"
#include "app/startup.h"
#include "util/common.h"

#include <stdlib.h>

static opr_status check_size(int width, int height, opr_error *err)
{
    GLint limits[2] = {0, 0};
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, limits);
    if (width > limits[0] || height > limits[1])
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "this driver draws at most %dx%d pixels; choose a smaller --size",
                        limits[0], limits[1]);
    return OPR_OK;
}

static opr_status draw_and_save(stage *set, shot *frame, const settings *given, const char *path,
                                opr_error *err)
{
    OPR_TRY(check_size(frame->width, frame->height, err));
    if (given->stats) {
        // A first, tiny march takes compiling and uploading out of the times that are reported.
        frame->downscale = 256;
        OPR_TRY(stage_draw(set, frame, err));
        frame->downscale = 1;
        *set->warning = '\0';
    }
    OPR_TRY(stage_draw(set, frame, err));
    json_t *stats = given->stats ? stage_stats(set) : NULL;
    const opr_status status = stage_save_png(path, frame->width, frame->height, err);
    if (status == OPR_OK && given->stats)
        return json_emit(stats, given->stats, err);
    json_decref(stats);
    return status;
}

opr_status render_to_png(const settings *given, const scene *shown, const camera *eye,
                         const char *path, opr_error *err)
{
    shot frame = {
        .shown = shown, .eye = eye, .view = &given->view, .count_samples = given->stats != NULL};
    settings_size(given, &frame.width, &frame.height);
    display screen;
    OPR_TRY(display_open_headless(
        &screen, (display_request){.width = frame.width, .height = frame.height}, err));
    stage set;
    opr_status status = stage_create(&set, (opr_backend)given->backend, stderr_log, err);
    if (status == OPR_OK)
        status = draw_and_save(&set, &frame, given, path, err);
    stage_release(&set);
    display_close(&screen);
    return status;
}

int run_render(const settings *given)
{
    startup start = {0};
    opr_error err;
    startup_begin(&start, given);
    int status = startup_finish(&start);
    if (status == EXIT_SUCCESS)
        status =
            exit_status(render_to_png(given, &start.shown, &start.eye, given->output, &err), &err);
    scene_release(&start.shown);
    return status;
}
