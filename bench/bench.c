// opalray-bench, which `opalray bench` starts: runs the measurements and reports them.
#include "base/common.h"
#include "bench/benchmark.h"
#include "bench/measure_program.h"
#include "bench/measure_updates.h"
#include "bench/print.h"
#include "cli/help.h"
#include "cli/terminal.h"
#include "viewer/system/display.h"

#include <stdlib.h>

static void measure_modes(opr_gl *gl, json_t *report, bool doubled)
{
    static const char *const keys[2][3] = {{"depth", "frame", "frame_in_view"},
                                           {"depth_2x", "frame_2x", "frame_in_view_2x"}};
    for (int i = 0; i < 3; i++)
        json_object_set_new(report, keys[doubled][i], json_object());
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++) {
        const bool is_color = mode == OPR_DEPTH_MODE_OFF;
        opr_error why;
        double ms[3] = {NAN, NAN, NAN};
        opr_status status = measure_depth(gl, mode, &ms[0], &why);
        for (int i = 1; i < 3 && status == OPR_OK && !is_color; i++)
            status = measure_frame(gl, mode, i == 2, &ms[i], &why);
        if (status != OPR_OK && !doubled)
            say("%s", why.message);
        for (int i = 0; i < (is_color ? 1 : 3); i++)
            json_object_set_new(json_object_get(report, keys[doubled][i]),
                                is_color ? "color" : opr_depth_mode_name(mode),
                                json_number(status == OPR_OK ? ms[i] : NAN));
    }
}

// As in a deferred host, whose depth is a texture that can be read in place.
static void measure_with_textures(opr_gl *gl, json_t *report, int width, int height, bool doubled)
{
    GLuint framebuffer = 0, textures[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenTextures(2, textures);
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, i ? GL_DEPTH24_STENCIL8 : GL_RGBA8, width, height, 0,
                     i ? GL_DEPTH_STENCIL : GL_RGBA, i ? GL_UNSIGNED_INT_24_8 : GL_UNSIGNED_BYTE,
                     NULL);
        glFramebufferTexture(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                             textures[i], 0);
    }
    json_t *times = json_object();
    for (int i = 0; i < 2; i++) {
        double ms = NAN;
        if (measure_depth(gl, i ? OPR_DEPTH_MODE_OFF : OPR_DEPTH_MODE_AUTO, &ms, NULL) != OPR_OK)
            ms = NAN;
        json_object_set_new(times, i ? "color" : "depth", json_number(ms));
    }
    json_object_set_new(report, doubled ? "from_textures_2x" : "from_textures", times);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(2, textures);
}

static opr_status measure_filtering(const benchmark *self, opr_error *err)
{
#if OPR_HAVE_CUDA
    if (!self->on_cuda)
        return OPR_OK;
    filter_results r;
    OPR_TRY(measure_filters(self->renderer, self->width, self->height, &r, err));
    for (int i = 0; i < FILTER_CASES; i++)
        append(self, "filters",
               json_pack("{ss sf sf sf}", "name", filter_cases[i].name, "ms", r.ms[i], "texture_ms",
                         r.texture_ms[i], "copy_ms", r.copy_ms));
#endif
    (void)self, (void)err;
    return OPR_OK;
}

static opr_status measure_live_data(const benchmark *self, opr_error *err)
{
    for (int on_device = 0; on_device <= self->on_cuda; on_device++) {
        update_result r;
        OPR_TRY(measure_updates(self->renderer, self->given->bench_voxels,
                                on_device ? OPR_MEMORY_DEVICE : OPR_MEMORY_HOST, &r, err));
        append(self, "updates",
               json_pack("{ss sf sf}", "name", on_device ? "device" : "host", "ms", r.whole_ms,
                         "region_ms", r.region_ms));
    }
    return OPR_OK;
}

// In a window where one of the full size can be had: drivers treat windows and pbuffers
// differently.
static opr_status open_surface(display_request request, display *screen, opr_error *err)
{
    if (display_open_window(screen, request, err) == OPR_OK) {
        int width = 0, height = 0;
        glfwPollEvents();
        glfwGetFramebufferSize(screen->window, &width, &height);
        if (width == request.width && height == request.height)
            return OPR_OK;
        display_close(screen);
    }
    return display_open_headless(screen, request, err);
}

static opr_status measure_hand_over(const benchmark *self, bool doubled, opr_error *err)
{
    display screen;
    OPR_TRY(open_surface(
        (display_request){.width = self->width << doubled, .height = self->height << doubled},
        &screen, err));
    json_object_set_new(self->report, doubled ? "depth_surface_2x" : "depth_surface",
                        json_text(screen.window ? "window" : "pbuffer"));
    opr_gl *gl = NULL;
    const opr_status status = opr_gl_create(
        opr_renderer_params(.backend = self->given->backend, .log = stderr_log), &gl, err);
    if (status == OPR_OK) {
        measure_modes(gl, self->report, doubled);
        measure_with_textures(gl, self->report, self->width << doubled, self->height << doubled,
                              doubled);
    }
    opr_gl_destroy(&gl);
    display_close(&screen);
    return status;
}

// The larger size goes first. It is the likelier to need a pbuffer, and NVIDIA's driver cannot
// share one with CUDA once it has shared a window's buffers.
static opr_status measure_pipeline(const benchmark *self, opr_error *err)
{
    OPR_TRY(measure_filtering(self, err));
    OPR_TRY(measure_live_data(self, err));
    opr_error why;
    if (self->on_cuda && measure_hand_over(self, true, &why) != OPR_OK)
        say("no figures at twice the size: %s", why.message);
    return measure_hand_over(self, false, err);
}

// So that a wrong name does not show only after minutes of other measurements.
static opr_status check_files(const benchmark *self, opr_error *err)
{
    for (int i = 0; i < self->file_count; i++) {
        const source_settings *file = &self->doc->volumes[i].settings.source;
        opr_file_kind kind = OPR_FILE_VOLUME;
        OPR_TRY(identify_file(file, &kind, err));
        if (kind != OPR_FILE_VOLUME)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: is no volume; name one to measure",
                            file->path);
    }
    return OPR_OK;
}

static opr_status measure_all(benchmark *self, opr_error *err)
{
    OPR_TRY(check_files(self, err));
    json_t *report = self->report;
    measure_program(self); // before anything has a thread
    const opr_backend backend = self->given->backend;
    OPR_TRY(opr_renderer_create(opr_renderer_params(.backend = backend, .log = stderr_log),
                                &self->renderer, err));
    const opr_renderer_info *info = opr_renderer_describe(self->renderer);
    say("back end %s (%s): %s", opr_backend_name(info->backend), info->device, info->reason);
    self->on_cuda = info->backend == OPR_BACKEND_CUDA;
    if (!self->on_cuda)
        say("on the CPU there is no baseline, and a run takes minutes; --size and --voxels "
            "shorten it");
    json_object_update_new(report, json_pack("{so ss s[ii] s[] s[] s[] s[] s[] s[] s{}}", "device",
                                             json_text(info->device), "backend",
                                             opr_backend_name(info->backend), "size", self->width,
                                             self->height, "scenes", "wider", "features", "growth",
                                             "filters", "updates", "depth"));
    OPR_TRY(measure_suites(self, err));
    if (!self->given->scenes_only)
        OPR_TRY(measure_pipeline(self, err));
    if (self->given->json)
        return json_print(json_incref(report), err);
    print_report(report);
    return OPR_OK;
}

static int run(const command_line *given)
{
    if (given->run.help) {
        print_help();
        return EXIT_SUCCESS;
    }
    const int *size = given->doc->settings.size;
    benchmark self = {.given = &given->run,
                      .doc = given->doc,
                      .file_count = given->named_volumes,
                      .width = size[0] ? size[0] : 1920,
                      .height = size[1] ? size[1] : 1080,
                      .report = json_object()};
    opr_error err;
    const opr_status status = measure_all(&self, &err);
    json_decref(self.report);
    opr_renderer_destroy(&self.renderer);
    return exit_status(status, &err);
}

int main(int argc, char **argv)
{
    setenv("EGL_LOG_LEVEL", "fatal", 0); // Mesa warns about every device that it passes over
    command_line given;
    opr_error err;
    const int status = command_line_parse(&given, argc, argv, COMMAND_BENCH, &err) == OPR_OK
                           ? finish_output(run(&given))
                           : usage_status(&err);
    command_line_release(&given);
    return status;
}
