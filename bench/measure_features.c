#include "bench/measure_features.h"

#include "base/common.h"

#include <stdlib.h>

enum { CHANNELS = 4 };

const char *const bench_feature_keys[FEATURE_COUNT] = {
    "phong_ms", "shadows_ms", "clipped_ms", "four_channels_ms", "mip_ms", "iso_ms"};

typedef struct instance_set {
    opr_volume *mirrors[CHANNELS];
    opr_transfer *transfers[CHANNELS];
    opr_instance instances[CHANNELS];
    size_t count;
    opr_clip_plane plane;
    void *pixels;
} instance_set;

static opr_transfer_params property_for(const bench_case *job, bench_feature feature)
{
    opr_transfer_params property = *opr_transfer_describe(job->transfer);
    if (feature == FEATURE_SHADOWS)
        property.lighting = OPR_LIGHTING_SHADOWS;
    if (feature == FEATURE_MIP || feature == FEATURE_ISO)
        property.mode = feature == FEATURE_MIP ? OPR_MODE_MAXIMUM : OPR_MODE_ISO;
    return property;
}

// The channels are the scan, mirrored in x, in y and in both, unlit and at a quarter of its
// density. Each has its own memory on the device, as different data would.
static opr_status add_channel(const bench_case *job, instance_set *to, opr_error *err)
{
    const size_t i = to->count;
    opr_volume_params header = *opr_volume_header(job->scene->volume);
    for (int axis = 0; axis < 2; axis++)
        if (i >> axis & 1) {
            header.index_to_lps[12 + axis] =
                header.index_to_lps[5 * axis] * (double)(header.size[axis] - 1);
            header.index_to_lps[5 * axis] *= -1;
        }
    opr_transfer_params property = *opr_transfer_describe(job->transfer);
    property.lighting = OPR_LIGHTING_OFF;
    property.opacity_unit_mm *= CHANNELS;
    property.color = &(opr_color_point){0, {i % 3 == 0, i % 2 == 1, i == 2}};
    property.color_count = 1;
    OPR_TRY(opr_volume_create(&header, &to->mirrors[i], err));
    OPR_TRY(opr_transfer_create(&property, &to->transfers[i], err));
    to->instances[to->count++] =
        *opr_instance(.volume = to->mirrors[i], .transfer = to->transfers[i]);
    return OPR_OK;
}

static opr_status assemble(const bench_case *job, bench_feature feature, instance_set *to,
                           opr_error *err)
{
    while (feature == FEATURE_FOUR_CHANNELS && to->count < CHANNELS)
        OPR_TRY(add_channel(job, to, err));
    if (to->count)
        return OPR_OK;
    const opr_transfer_params property = property_for(job, feature);
    OPR_TRY(opr_transfer_create(&property, to->transfers, err));
    to->plane = (opr_clip_plane){{0, 0, -1}, job->scene->voxel_mm * job->scene->size[2] / 2};
    to->instances[to->count++] =
        *opr_instance(.volume = job->scene->volume, .transfer = to->transfers[0],
                      .clip_planes = &to->plane, .clip_plane_count = feature == FEATURE_CLIPPED);
    return OPR_OK;
}

static void release_set(instance_set *self)
{
    for (int i = 0; i < CHANNELS; i++) {
        opr_transfer_destroy(&self->transfers[i]);
        opr_volume_destroy(&self->mirrors[i]);
    }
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
