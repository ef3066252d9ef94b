#include "bench/measure_features.h"

#include "base/common.h"
#include "base/memory.h"

#include <stdlib.h>

enum { CHANNELS = 4 };

const char *const bench_feature_keys[FEATURE_COUNT] = {
    "phong_ms", "shadows_ms", "clipped_ms", "four_channels_ms", "mip_ms",         "iso_ms",
    "cubic_ms", "labels_ms",  "second_ms",  "second_mip_ms",    "two_volumes_ms", "with_mip_ms"};

typedef struct instance_set {
    opr_volume *volume; // beside the scene's
    void *voxels;       // which it may borrow
    opr_transfer *transfers[CHANNELS];
    opr_instance instances[CHANNELS];
    size_t count;
    opr_clip_plane plane;
    opr_label_map labels;
    void *pixels;
} instance_set;

static opr_transfer_params property_for(const bench_case *job, bench_feature feature)
{
    opr_transfer_params property = *opr_transfer_describe(job->transfer);
    if (feature == FEATURE_SHADOWS)
        property.lighting = OPR_LIGHTING_SHADOWS;
    if (feature == FEATURE_MIP || feature == FEATURE_ISO)
        property.mode = feature == FEATURE_MIP ? OPR_MODE_MAXIMUM : OPR_MODE_ISO;
    if (feature == FEATURE_CUBIC)
        property.sampling = OPR_SAMPLING_CUBIC;
    return property;
}

static opr_status add_instance(instance_set *to, const opr_volume *volume,
                               opr_transfer_params property, opr_error *err)
{
    OPR_TRY(opr_transfer_create(&property, &to->transfers[to->count], err));
    to->instances[to->count] =
        *opr_instance(.volume = volume, .transfer = to->transfers[to->count]);
    to->count++;
    return OPR_OK;
}

// Makes a volume on the scene's grid, whose voxels are then to be filled in.
static opr_status add_volume(const bench_scene *scene, opr_type type, int channels,
                             instance_set *to, opr_error *err)
{
    const int *size = scene->size;
    const size_t bytes = (size_t)size[0] * (size_t)size[1] * (size_t)size[2] * (size_t)channels *
                         opr_type_size(type);
    to->voxels = opr_allocate_large(bytes);
    if (!to->voxels)
        return opr_fail_memory(err, bytes, "the benchmark");
    const double mm = scene->voxel_mm;
    const bool is_scan = type == OPR_U16;
    return opr_volume_create(opr_volume_params(.size = {size[0], size[1], size[2]}, .type = type,
                                               .channels = channels, .spacing_mm = {mm, mm, mm},
                                               .slope = is_scan ? scene->slope : 1,
                                               .intercept = is_scan ? scene->intercept : 0,
                                               .voxels = to->voxels, .borrow = true),
                             &to->volume, err);
}

// The channels are the scan, mirrored in x, in y and in both, unlit and at a quarter of its
// density.
static opr_status add_channels(const bench_case *job, instance_set *to, opr_error *err)
{
    OPR_TRY(add_volume(job->scene, OPR_U16, CHANNELS, to, err));
    const size_t width = (size_t)job->scene->size[0], height = (size_t)job->scene->size[1];
    uint16_t *voxel = to->voxels;
    for (int c = 0; c < CHANNELS; c++) {
        for (size_t row = 0; row < height * (size_t)job->scene->size[2]; row++) {
            const size_t y = row % height, from = c & 2 ? row - y + (height - 1 - y) : row;
            for (size_t x = 0; x < width; x++)
                *voxel++ = job->scene->voxels[from * width + (c & 1 ? width - 1 - x : x)];
        }
        opr_transfer_params property = *opr_transfer_describe(job->transfer);
        property.lighting = OPR_LIGHTING_OFF;
        property.opacity_unit_mm *= CHANNELS;
        property.color = &(opr_color_point){0, {c % 3 == 0, c % 2 == 1, c == 2}};
        property.color_count = 1;
        OPR_TRY(add_instance(to, to->volume, property, err));
        to->instances[c].channel = c;
    }
    return OPR_OK;
}

// As in an atlas, all that is visible has a label: one for each of 5 x 5 x 5 boxes.
static opr_status add_labels(const bench_scene *scene, instance_set *to, opr_error *err)
{
    OPR_TRY(add_volume(scene, OPR_U8, 1, to, err));
    const int *size = scene->size;
    const double least = (scene->function.points[0].value - scene->intercept) / scene->slope;
    const uint16_t *voxel = scene->voxels;
    uint8_t *label = to->voxels;
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++) {
                const int box = 5 * x / size[0] + 5 * (5 * y / size[1] + 5 * (5 * z / size[2]));
                *label++ = (uint8_t)(*voxel++ > least ? 1 + box : 0);
            }
    to->labels = *opr_label_map(.volume = to->volume);
    to->instances[0].labels = &to->labels;
    return OPR_OK;
}

static opr_status add_second(const bench_case *job, bench_feature feature, instance_set *to,
                             opr_error *err)
{
    opr_volume_params header = *opr_volume_header(job->scene->volume);
    header.index_to_lps[12] = header.index_to_lps[0] * (double)(header.size[0] - 1);
    header.index_to_lps[0] *= -1;
    OPR_TRY(opr_volume_create(&header, &to->volume, err));
    return add_instance(to, to->volume, property_for(job, feature), err);
}

static opr_status assemble(const bench_case *job, bench_feature feature, instance_set *to,
                           opr_error *err)
{
    if (feature == FEATURE_FOUR_CHANNELS)
        return add_channels(job, to, err);
    if (feature != FEATURE_SECOND && feature != FEATURE_SECOND_MIP)
        OPR_TRY(add_instance(to, job->scene->volume, property_for(job, feature), err));
    switch (feature) {
    case FEATURE_CLIPPED:
        to->plane = (opr_clip_plane){{0, 0, -1}, job->scene->voxel_mm * job->scene->size[2] / 2};
        to->instances[0].clip_planes = &to->plane;
        to->instances[0].clip_plane_count = 1;
        return OPR_OK;
    case FEATURE_LABELS:
        return add_labels(job->scene, to, err);
    case FEATURE_SECOND:
    case FEATURE_TWO_VOLUMES:
        return add_second(job, FEATURE_PHONG, to, err);
    case FEATURE_SECOND_MIP:
    case FEATURE_WITH_MIP:
        return add_second(job, FEATURE_MIP, to, err);
    default:
        return OPR_OK;
    }
}

static void release_set(instance_set *self)
{
    for (int i = 0; i < CHANNELS; i++)
        opr_transfer_destroy(&self->transfers[i]);
    opr_volume_destroy(&self->volume);
    free(self->voxels);
    free(self->pixels);
}

typedef struct feature_run {
    const bench_case *job;
    const instance_set *shown;
    bench_camera camera;
} feature_run;

static opr_status run_feature(void *user, double *ms, opr_error *err)
{
    const feature_run *run = user;
    const bench_case *job = run->job;
    opr_render_stats stats = {.struct_size = sizeof stats};
    OPR_TRY(opr_render(
        job->renderer,
        opr_scene(.instances = run->shown->instances, .instance_count = run->shown->count,
                  .view = run->camera.view, .projection = run->camera.projection,
                  .end_opacity = BENCH_END_OPACITY),
        opr_target(.width = job->width, .height = job->height, .pixels = run->shown->pixels), err));
    OPR_TRY(opr_renderer_stats(job->renderer, true, &stats, err));
    *ms = stats.march_ms;
    return OPR_OK;
}

opr_status measure_feature(const bench_case *job, bench_feature feature, double *ms, opr_error *err)
{
    const size_t bytes = (size_t)job->width * (size_t)job->height * 4;
    instance_set shown = {.pixels = malloc(bytes)};
    opr_status status = shown.pixels ? assemble(job, feature, &shown, err)
                                     : opr_fail_memory(err, bytes, "the picture");
    *ms = 0;
    for (int view = 0; view < BENCH_VIEWS && status == OPR_OK; view++) {
        feature_run run = {job, &shown,
                           bench_camera_for(job->scene, view, (double)job->width / job->height)};
        double time = 0;
        status = median_ms(run_feature, &run, &time, err);
        *ms += time / BENCH_VIEWS;
    }
    release_set(&shown);
    return status;
}

opr_status measure_shadow_edit(const bench_case *job, double *ms, opr_error *err)
{
    const opr_transfer_params property = property_for(job, FEATURE_SHADOWS);
    opr_transfer *transfer = NULL;
    OPR_TRY(opr_transfer_create(&property, &transfer, err));
    bench_case shadowed = *job;
    shadowed.transfer = transfer;
    const opr_status status = measure_edit(&shadowed, ms, err);
    opr_transfer_destroy(&transfer);
    return status;
}
