// opalray-bench, which `opalray bench` starts: runs the measurements and reports them.
#include "base/common.h"
#include "bench/measure_features.h"
#include "bench/measure_startup.h"
#include "bench/measure_updates.h"
#include "bench/print.h"
#include "cli/command_line.h"
#include "cli/demo.h"
#include "cli/help.h"
#include "cli/terminal.h"
#include "document/json.h"
#include "document/shared.h"
#include "viewer/system/display.h"

#include <limits.h>
#include <stdlib.h>

typedef struct benchmark {
    const run_settings *given;
    const document *doc;
    int file_count; // its volumes that were named
    int width, height;
    opr_renderer *renderer;
    bool on_cuda;
    json_t *report;
} benchmark;

static void append(const benchmark *self, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(self->report, list), item);
}

static void report_case(const benchmark *self, const char *name, bool lit, const case_result *r)
{
    const double wall_ratio = r->wall_ms / r->default_ms / (r->wall_samples / r->default_samples);
    // clang-format off
    append(self, "scenes", json_pack("{so sb so so so so so so so so so so so so so so}",
        "name", json_text(name),
        "lit", lit,
        "textbook_ms", json_number(r->textbook_ms),
        "ms", json_number(r->ms),
        "floor_ms", json_number(r->floor_ms),
        "psnr_db", json_number(r->psnr_db),
        "equal_error_ms", json_number(r->error_ratio <= 1 ? r->default_ms : NAN),
        "samples", json_number(r->samples),
        "visible_samples", json_number(r->visible_samples),
        "default_ms", json_number(r->default_ms),
        "default_samples", json_number(r->default_samples),
        "error_ratio", json_number(r->error_ratio),
        "wall_ms", json_number(r->wall_ms),
        "wall_samples", json_number(r->wall_samples),
        "wall_ratio", json_number(wall_ratio),
        "edit_ms", json_number(r->edit_ms)));
    // clang-format on
}

// The geometric mean of the textbook's time over the one under `key`, if every case has that.
static json_t *mean_speedup(const json_t *scenes, const char *key)
{
    double sum = 0;
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (scenes, i, item) {
        const json_t *ms = json_object_get(item, key);
        const json_t *textbook_ms = json_object_get(item, "textbook_ms");
        if (!json_is_number(ms) || !json_is_number(textbook_ms))
            return json_null();
        sum += log(json_number_value(textbook_ms) / json_number_value(ms));
    }
    return json_number(exp(sum / (double)json_array_size(scenes)));
}

static opr_status measure_case(const bench_case *job, case_result *result, opr_error *err)
{
#if OPR_HAVE_CUDA
    if (opr_renderer_describe(job->renderer)->backend == OPR_BACKEND_CUDA)
        return measure_case_on_cuda(job, result, err);
#endif
    return measure_case_on_cpu(job, result, err);
}

static opr_status measure_features(const benchmark *self, const char *name, const bench_case *job,
                                   opr_error *err)
{
    json_t *row = json_pack("{so}", "name", json_text(name));
    append(self, "features", row);
    double ms[FEATURE_COUNT], edit_ms = 0;
    for (bench_feature feature = 0; feature < FEATURE_COUNT; feature++) {
        OPR_TRY(measure_feature(job, feature, &ms[feature], err));
        json_object_set_new(row, bench_feature_keys[feature], json_number(ms[feature]));
        if (feature == FEATURE_SHADOWS)
            OPR_TRY(measure_shadow_edit(job, &edit_ms, err));
    }
    json_object_set_new(row, "shadows_ratio", json_number(ms[FEATURE_SHADOWS] / ms[FEATURE_PHONG]));
    json_object_set_new(row, "shadows_edit_ms", json_number(edit_ms));
    return OPR_OK;
}

static opr_status measure_lit_and_unlit(const benchmark *self, const char *name,
                                        const bench_scene *made, opr_error *err)
{
    opr_status status = OPR_OK;
    for (int lit = 0; lit < 2 && status == OPR_OK; lit++) {
        opr_transfer *transfer = NULL;
        case_result result;
        status = bench_transfer(made, lit, &transfer, err);
        const bench_case job = {self->renderer, made, transfer, lit, self->width, self->height};
        if (status == OPR_OK)
            status = measure_case(&job, &result, err);
        if (status == OPR_OK)
            report_case(self, name, lit, &result);
        if (status == OPR_OK && lit)
            status = measure_features(self, name, &job, err);
        opr_transfer_destroy(&transfer);
    }
    return status;
}

// At the picture's size and twice that, lit and not.
static opr_status measure_growth(const benchmark *self, const bench_scene *made, int side,
                                 opr_error *err)
{
    opr_status status = OPR_OK;
    for (int i = 0; i < 4 && status == OPR_OK; i++) {
        const int lit = i % 2, width = self->width << i / 2, height = self->height << i / 2;
        opr_transfer *transfer = NULL;
        case_result r = nothing_measured;
        status = bench_transfer(made, lit, &transfer, err);
#if OPR_HAVE_CUDA
        if (status == OPR_OK)
            status = measure_growth_on_cuda(&(bench_case){NULL, made, transfer, lit, width, height},
                                            &r, err);
#endif
        opr_transfer_destroy(&transfer);
        char name[64];
        snprintf(name, sizeof name, "%d at %dx%d", side, width, height);
        if (status == OPR_OK)
            append(self, "growth",
                   json_pack("{ss si s[ii] sb so so so}", "name", name, "voxels", side, "size",
                             width, height, "lit", lit, "ms", json_number(r.ms), "visible_samples",
                             json_number(r.visible_samples), "memory_ratio",
                             json_number(r.memory_ratio)));
    }
    return status;
}

// A size that this machine cannot hold is left out.
static void measure_sizes(const benchmark *self, const opr_volume *source, const bench_ramp *ramp)
{
    const int side = self->given->bench_voxels;
    const int sides[] = {(side + 1) / 2, side, 2 * side};
    for (size_t i = 0; i < OPR_COUNT(sides); i++) {
        bench_scene made = {0};
        opr_error why;
        if (bench_scene_create(&made, source, ramp, sides[i], &why) != OPR_OK ||
            measure_growth(self, &made, sides[i], &why) != OPR_OK)
            say("no growth figures for %d voxels: %s", sides[i], why.message);
        bench_scene_release(&made);
    }
}

// Growth is measured on the last scene.
static opr_status measure_scene(const benchmark *self, const char *name, const opr_volume *source,
                                const bench_ramp *ramp, bool is_last, opr_error *err)
{
    say("measuring %s", name);
    bench_scene made = {0};
    opr_status status = bench_scene_create(&made, source, ramp, self->given->bench_voxels, err);
    if (status == OPR_OK)
        status = measure_lit_and_unlit(self, name, &made, err);
    bench_scene_release(&made);
    if (status == OPR_OK && is_last && self->on_cuda && !self->given->scenes_only)
        measure_sizes(self, source, ramp);
    return status;
}

static opr_status measure_scenes(const benchmark *self, opr_error *err)
{
    const run_settings *given = self->given;
    opr_volume *source = NULL;
    for (int i = 0; given->scans && i < BENCH_SCANS; i++) {
        const bench_scan *scan = &bench_scans[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", given->scans, scan->file);
        OPR_TRY(opr_volume_open(path, NULL, &source, err));
        const opr_status status = measure_scene(self, scan->name, source, &scan->ramp,
                                                i == BENCH_SCANS - 1 && !self->file_count, err);
        opr_volume_destroy(&source);
        OPR_TRY(status);
    }
    for (int i = 0; i < self->file_count; i++) {
        const source_settings *file = &self->doc->volumes[i].settings.source;
        volume_source *opened = NULL;
        OPR_TRY(volume_source_open(file, NULL, &self->doc->context, &opened, err));
        const opr_status status =
            measure_scene(self, file->path, opened->volume, NULL, i == self->file_count - 1, err);
        shared_drop(opened);
        OPR_TRY(status);
    }
    if (given->scans || self->file_count)
        return OPR_OK;
    const char *name = NULL;
    OPR_TRY(demo_open_volume(&source, &name, err));
    const opr_status status = measure_scene(self, name, source, NULL, true, err);
    opr_volume_destroy(&source);
    return status;
}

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

static json_t *time_startup(const benchmark *self)
{
    const run_settings *given = self->given;
    startup_result r = {NAN, NAN};
    opr_error why;
    if (!given->scenes_only && measure_startup(given->backend, given->bench_voxels, self->width,
                                               self->height, &r, &why) != OPR_OK) {
        say("no start-up figures: %s", why.message);
        r = (startup_result){NAN, NAN};
    }
    return json_pack("{so so}", "ms", json_number(r.ms), "baseline_ms", json_number(r.baseline_ms));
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
    json_object_set_new(report, "startup", time_startup(self)); // before anything has a thread
    const opr_backend backend = self->given->backend;
    OPR_TRY(opr_renderer_create(opr_renderer_params(.backend = backend, .log = stderr_log),
                                &self->renderer, err));
    const opr_renderer_info *info = opr_renderer_describe(self->renderer);
    say("back end %s (%s): %s", opr_backend_name(info->backend), info->device, info->reason);
    self->on_cuda = info->backend == OPR_BACKEND_CUDA;
    if (!self->on_cuda)
        say("on the CPU there is no baseline, and a run takes minutes; --size and --voxels "
            "shorten it");
    json_object_update_new(report, json_pack("{so ss s[ii] s[] s[] s[] s[] s[] s{}}", "device",
                                             json_text(info->device), "backend",
                                             opr_backend_name(info->backend), "size", self->width,
                                             self->height, "scenes", "features", "growth",
                                             "filters", "updates", "depth"));
    OPR_TRY(measure_scenes(self, err));
    const json_t *scenes = json_object_get(report, "scenes");
    json_object_set_new(report, "speedup", mean_speedup(scenes, "ms"));
    json_object_set_new(report, "equal_error_speedup", mean_speedup(scenes, "equal_error_ms"));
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
