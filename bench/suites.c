// Runs the measurements that belong to a scene, on each scene in turn.
#include "base/common.h"
#include "bench/benchmark.h"
#include "bench/measure_features.h"
#include "cli/demo.h"
#include "cli/terminal.h"
#include "document/shared.h"

#include <limits.h>
#include <unistd.h>

typedef enum suite { MAIN_SUITE, WIDER_SUITE } suite;

static json_t *wider_row(const char *name, bool lit, const case_result *r)
{
    // clang-format off
    return json_pack("{so sb so so so so so}",
        "name", json_text(name),
        "lit", lit,
        "textbook_ms", json_number(r->textbook_ms),
        "ms", json_number(r->ms),
        "default_ms", json_number(r->default_ms),
        "plain_db", json_number(r->plain_db),
        "default_db", json_number(r->default_db));
    // clang-format on
}

static json_t *main_row(const char *name, bool lit, const case_result *r)
{
    json_t *row = wider_row(name, lit, r);
    const double wall_ratio = r->wall_ms / r->default_ms / (r->wall_samples / r->default_samples);
    // clang-format off
    json_object_update_new(row, json_pack("{so so so so so so so so so so so}",
        "floor_ms", json_number(r->floor_ms),
        "psnr_db", json_number(r->psnr_db),
        "equal_error_ms", json_number(r->equal_error_ms),
        "samples", json_number(r->samples),
        "visible_samples", json_number(r->visible_samples),
        "default_samples", json_number(r->default_samples),
        "error_ratio", json_number(r->error_ratio),
        "wall_ms", json_number(r->wall_ms),
        "wall_samples", json_number(r->wall_samples),
        "wall_ratio", json_number(wall_ratio),
        "edit_ms", json_number(r->edit_ms)));
    // clang-format on
    return row;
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
    return json_number(i ? exp(sum / (double)i) : NAN);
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
    const double phong = ms[FEATURE_PHONG];
    // clang-format off
    json_object_update_new(row, json_pack("{so so so so so}",
        "shadows_ratio", json_number(ms[FEATURE_SHADOWS] / phong),
        "cubic_ratio", json_number(ms[FEATURE_CUBIC] / phong),
        "labels_ratio", json_number(ms[FEATURE_LABELS] / phong),
        "two_volumes_ratio", json_number(ms[FEATURE_TWO_VOLUMES] / (phong + ms[FEATURE_SECOND])),
        "with_mip_ratio", json_number(ms[FEATURE_WITH_MIP] / (phong + ms[FEATURE_SECOND_MIP]))));
    // clang-format on
    json_object_set_new(row, "shadows_edit_ms", json_number(edit_ms));
    return OPR_OK;
}

static opr_status measure_lit_and_unlit(const benchmark *self, suite of, const char *name,
                                        const bench_scene *made, opr_error *err)
{
    opr_status status = OPR_OK;
    for (int lit = 0; lit < 2 && status == OPR_OK; lit++) {
        opr_transfer *transfer = NULL;
        case_result result;
        status = bench_transfer(made, lit, &transfer, err);
        const bench_case job = {self->renderer, made, transfer, lit, self->width, self->height, 0};
        if (status == OPR_OK)
            status = measure_case(&job, &result, err);
        if (status == OPR_OK && of == WIDER_SUITE)
            append(self, "wider", wider_row(name, lit, &result));
        if (status == OPR_OK && of == MAIN_SUITE)
            append(self, "scenes", main_row(name, lit, &result));
        if (status == OPR_OK && of == MAIN_SUITE && lit)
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
            status = measure_growth_on_cuda(
                &(bench_case){NULL, made, transfer, lit, width, height, 0}, &r, err);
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
static void measure_sizes(const benchmark *self, const opr_volume *source, const bench_scan *scan)
{
    const int side = self->given->bench_voxels;
    const int sides[] = {(side + 1) / 2, side, 2 * side};
    for (size_t i = 0; i < OPR_COUNT(sides); i++) {
        bench_scene made = {0};
        opr_error why;
        if (bench_scene_create(&made, source, scan, sides[i], &why) != OPR_OK ||
            measure_growth(self, &made, sides[i], &why) != OPR_OK)
            say("no growth figures for %d voxels: %s", sides[i], why.message);
        bench_scene_release(&made);
    }
}

// Growth is measured on the last scene of the main suite.
static opr_status measure_scene(const benchmark *self, suite of, const opr_volume *source,
                                const bench_scan *scan, bool is_last, opr_error *err)
{
    say("measuring %s", scan->name);
    bench_scene made = {0};
    opr_status status = bench_scene_create(&made, source, scan, self->given->bench_voxels, err);
    if (status == OPR_OK)
        status = measure_lit_and_unlit(self, of, scan->name, &made, err);
    bench_scene_release(&made);
    if (status == OPR_OK && is_last && self->on_cuda && !self->given->scenes_only)
        measure_sizes(self, source, scan);
    return status;
}

static opr_status measure_scans(const benchmark *self, suite of, opr_error *err)
{
    const bench_scan *scans = of == MAIN_SUITE ? bench_scans : bench_wider_scans;
    const int count = of == MAIN_SUITE ? BENCH_SCANS : BENCH_WIDER_SCANS;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", self->given->scans, scans[i].file);
        if (of == WIDER_SUITE && i == 0 && access(path, F_OK) != 0) {
            say("no figures for the wider suite: %s is missing", path);
            break;
        }
        opr_volume *source = NULL;
        OPR_TRY(opr_volume_open(path, NULL, &source, err));
        const bool is_last = of == MAIN_SUITE && i == count - 1 && !self->file_count;
        const opr_status status = measure_scene(self, of, source, &scans[i], is_last, err);
        opr_volume_destroy(&source);
        OPR_TRY(status);
    }
    return OPR_OK;
}

static opr_status measure_scenes(const benchmark *self, opr_error *err)
{
    if (self->given->scans)
        OPR_TRY(measure_scans(self, MAIN_SUITE, err));
    if (self->given->scans && self->on_cuda) // its figures are all against the textbook loop
        OPR_TRY(measure_scans(self, WIDER_SUITE, err));
    for (int i = 0; i < self->file_count; i++) {
        const source_settings *file = &self->doc->volumes[i].settings.source;
        volume_source *opened = NULL;
        OPR_TRY(volume_source_open(file, NULL, &self->doc->context, &opened, err));
        const opr_status status =
            measure_scene(self, MAIN_SUITE, opened->volume, &(bench_scan){.name = file->path},
                          i == self->file_count - 1, err);
        shared_drop(opened);
        OPR_TRY(status);
    }
    if (self->given->scans || self->file_count)
        return OPR_OK;
    opr_volume *source = NULL;
    bench_scan demo = {0};
    OPR_TRY(demo_open_volume(&source, &demo.name, err));
    const opr_status status = measure_scene(self, MAIN_SUITE, source, &demo, true, err);
    opr_volume_destroy(&source);
    return status;
}

opr_status measure_suites(const benchmark *self, opr_error *err)
{
    OPR_TRY(measure_scenes(self, err));
    json_t *report = self->report;
    const json_t *scenes = json_object_get(report, "scenes");
    json_object_set_new(report, "speedup", mean_speedup(scenes, "ms"));
    json_object_set_new(report, "default_speedup", mean_speedup(scenes, "default_ms"));
    json_object_set_new(report, "equal_error_speedup", mean_speedup(scenes, "equal_error_ms"));
    json_object_set_new(report, "wider_speedup",
                        mean_speedup(json_object_get(report, "wider"), "default_ms"));
    return OPR_OK;
}
