// opalray bench: runs the measurements and reports them.
#include "app/commands.h"
#include "app/demo.h"
#include "app/display.h"
#include "app/report.h"
#include "bench/measure.h"
#include "util/common.h"

#include <limits.h>

typedef struct benchmark {
    const settings *given;
    int width, height;
    opr_renderer *renderer;
    json_t *report, *scenes;
    double log_speedups;
} benchmark;

static void report_case(benchmark *self, const char *name, bool lit, const case_result *r)
{
    // clang-format off
    json_array_append_new(self->scenes, json_pack("{so sb so so so so so so so}",
        "name", json_text(name),
        "lit", lit,
        "textbook_ms", json_number(r->textbook_ms),
        "ms", json_number(r->ms),
        "floor_ms", json_number(r->floor_ms),
        "psnr_db", json_number(r->psnr_db),
        "equal_error_ms", json_number(r->equal_error_ms),
        "samples", json_number(r->samples),
        "visible_samples", json_number(r->visible_samples)));
    // clang-format on
    self->log_speedups += log(r->textbook_ms / r->ms);
}

static opr_status measure_case(const bench_case *job, case_result *result, opr_error *err)
{
#if OPR_HAVE_CUDA
    if (opr_renderer_describe(job->renderer)->backend == OPR_BACKEND_CUDA)
        return measure_case_on_cuda(job, result, err);
#endif
    return measure_case_on_cpu(job, result, err);
}

// Destroys `source`.
static opr_status measure_scene(benchmark *self, const char *name, opr_volume *source,
                                const bench_ramp *ramp, opr_error *err)
{
    say("measuring %s", name);
    bench_scene made = {0};
    opr_status status = bench_scene_create(&made, source, ramp, self->given->bench_voxels, err);
    opr_volume_destroy(&source);
    for (int lit = 0; lit < 2 && status == OPR_OK; lit++) {
        opr_transfer *transfer = NULL;
        case_result result;
        status = bench_transfer(&made, lit, &transfer, err);
        const bench_case job = {self->renderer, &made, transfer, lit, self->width, self->height};
        if (status == OPR_OK)
            status = measure_case(&job, &result, err);
        if (status == OPR_OK)
            report_case(self, name, lit, &result);
        opr_transfer_destroy(&transfer);
    }
    bench_scene_release(&made);
    return status;
}

static opr_status measure_scenes(benchmark *self, opr_error *err)
{
    const settings *given = self->given;
    opr_volume *source = NULL;
    for (const bench_scan *scan = bench_scans; given->scans && scan < bench_scans + BENCH_SCANS;
         scan++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", given->scans, scan->file);
        OPR_TRY(opr_volume_open(path, NULL, &source, err));
        OPR_TRY(measure_scene(self, scan->name, source, &scan->ramp, err));
    }
    for (int i = 0; i < given->file_count; i++) {
        OPR_TRY(open_volume(&given->files[i], stderr_log, &source, err));
        OPR_TRY(measure_scene(self, given->files[i].path, source, NULL, err));
    }
    if (given->scans || given->file_count)
        return OPR_OK;
    const char *name = NULL;
    OPR_TRY(demo_open_volume(&source, &name, err));
    return measure_scene(self, name, source, NULL, err);
}

static void measure_modes(opr_gl *gl, json_t *report)
{
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++) {
        opr_error why;
        double depth_ms = NAN, frame_ms = NAN;
        if (measure_depth(gl, mode, &depth_ms, &why) != OPR_OK ||
            measure_frame(gl, mode, &frame_ms, &why) != OPR_OK) {
            say("%s", why.message);
            depth_ms = frame_ms = NAN;
        }
        const bool is_color = mode == OPR_DEPTH_MODE_OFF;
        const char *name = is_color ? "color" : opr_depth_mode_name(mode);
        json_object_set_new(json_object_get(report, "depth"), name, json_number(depth_ms));
        if (!is_color)
            json_object_set_new(json_object_get(report, "frame"), name, json_number(frame_ms));
    }
}

static opr_status measure_filtering(const benchmark *self, opr_error *err)
{
#if OPR_HAVE_CUDA
    if (opr_renderer_describe(self->renderer)->backend != OPR_BACKEND_CUDA)
        return OPR_OK;
    filter_results r;
    OPR_TRY(measure_filters(self->renderer, self->width, self->height, &r, err));
    for (int i = 0; i < FILTER_CASES; i++)
        json_array_append_new(json_object_get(self->report, "filters"),
                              json_pack("{ss sf sf sf}", "name", filter_cases[i].name, "ms",
                                        r.ms[i], "texture_ms", r.texture_ms[i], "copy_ms",
                                        r.copy_ms));
#endif
    (void)self, (void)err;
    return OPR_OK;
}

// In a window where one of the full size can be had: drivers treat windows and pbuffers
// differently.
static opr_status open_surface(const benchmark *self, display *screen, opr_error *err)
{
    const display_request request = {.width = self->width, .height = self->height};
    if (display_open_window(screen, request, err) == OPR_OK) {
        int width = 0, height = 0;
        glfwPollEvents();
        glfwGetFramebufferSize(screen->window, &width, &height);
        if (width == self->width && height == self->height)
            return OPR_OK;
        display_close(screen);
    }
    return display_open_headless(screen, request, err);
}

static opr_status measure_hand_over(benchmark *self, opr_error *err)
{
    display screen;
    OPR_TRY(open_surface(self, &screen, err));
    json_object_set_new(self->report, "depth_surface",
                        json_text(screen.window ? "window" : "pbuffer"));
    opr_gl *gl = NULL;
    const opr_status status = opr_gl_create(
        opr_renderer_params(.backend = (opr_backend)self->given->backend, .log = stderr_log), &gl,
        err);
    if (status == OPR_OK)
        measure_modes(gl, self->report);
    opr_gl_destroy(&gl);
    display_close(&screen);
    return status;
}

static void print_cell(const json_t *value, int decimals)
{
    if (json_is_number(value))
        printf(" %14.*f", decimals, json_number_value(value));
    else
        printf(" %14s", "-");
}

static void print_plainly(const benchmark *self)
{
    static const char *const columns[] = {"textbook_ms", "ms", "floor_ms", "equal_error_ms",
                                          "psnr_db"};
    printf("%s, %dx%d\n\n%-20s", opr_renderer_describe(self->renderer)->device, self->width,
           self->height, "");
    for (size_t c = 0; c < OPR_COUNT(columns); c++)
        printf(" %14s", columns[c]);
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (self->scenes, i, item) {
        printf("\n%-14s %-5s", json_string_value(json_object_get(item, "name")),
               json_is_true(json_object_get(item, "lit")) ? "lit" : "unlit");
        for (size_t c = 0; c < OPR_COUNT(columns); c++)
            print_cell(json_object_get(item, columns[c]), c + 1 < OPR_COUNT(columns) ? 3 : 1);
    }
    printf("\n%-20s", "times the textbook");
    print_cell(json_object_get(self->report, "speedup"), 2);
    printf("\n\nfrom a %-13s %14s %14s\n",
           json_string_value(json_object_get(self->report, "depth_surface")), "depth_ms",
           "frame_ms");
    const char *mode = NULL;
    json_object_foreach (json_object_get(self->report, "depth"), mode, item) {
        printf("%-20s", mode);
        print_cell(item, 3);
        print_cell(json_object_get(json_object_get(self->report, "frame"), mode), 3);
        puts("");
    }
    json_array_foreach (json_object_get(self->report, "filters"), i, item) {
        if (i == 0)
            printf("\n%-20s %14s %14s %14s\n", "filter", "texture_ms", "ms", "copy_ms");
        printf("%-20s", json_string_value(json_object_get(item, "name")));
        print_cell(json_object_get(item, "texture_ms"), 4);
        print_cell(json_object_get(item, "ms"), 4);
        print_cell(json_object_get(item, "copy_ms"), 4);
        puts("");
    }
}

static opr_status measure_all(benchmark *self, opr_error *err)
{
    const opr_backend backend = (opr_backend)self->given->backend;
    OPR_TRY(opr_renderer_create(opr_renderer_params(.backend = backend, .log = stderr_log),
                                &self->renderer, err));
    const opr_renderer_info *info = opr_renderer_describe(self->renderer);
    say("back end %s (%s): %s", opr_backend_name(info->backend), info->device, info->reason);
    if (info->backend == OPR_BACKEND_CPU)
        say("on the CPU there is no baseline, and a run takes minutes; --size and --voxels "
            "shorten it");
    self->report = json_pack("{so ss s[ii] sO s{} s{} s[]}", "device", json_text(info->device),
                             "backend", opr_backend_name(info->backend), "size", self->width,
                             self->height, "scenes", self->scenes, "depth", "frame", "filters");
    OPR_TRY(measure_scenes(self, err));
    const double cases = (double)json_array_size(self->scenes);
    json_object_set_new(self->report, "speedup", json_number(exp(self->log_speedups / cases)));
    OPR_TRY(measure_filtering(self, err));
    OPR_TRY(measure_hand_over(self, err));
    if (self->given->json)
        return json_emit(json_incref(self->report), NULL, err);
    print_plainly(self);
    return OPR_OK;
}

int run_bench(const settings *given)
{
    benchmark self = {.given = given,
                      .width = given->size[0] ? given->size[0] : 1920,
                      .height = given->size[1] ? given->size[1] : 1080,
                      .scenes = json_array()};
    opr_error err;
    const opr_status status = measure_all(&self, &err);
    json_decref(self.report);
    json_decref(self.scenes);
    opr_renderer_destroy(&self.renderer);
    return exit_status(status, &err);
}
