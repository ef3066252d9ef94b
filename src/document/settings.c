#include "document/settings.h"

#include "base/common.h"

#include <stdlib.h>
#include <strings.h>

const scene_settings default_scene_settings = {.view.background = {0.06, 0.07, 0.09, 1},
                                               .view.msaa = MSAA_AUTOMATIC,
                                               .supersample = 1,
                                               .movie.per_second = 30};
const volume_settings default_volume_settings = {.source.level = LEVEL_ANY,
                                                 .channel = CHANNEL_DEFAULT,
                                                 .frame = FRAME_OF_SCENE,
                                                 .fit_frame = OPR_ALL_FRAMES};
const mesh_settings default_mesh_settings = {.opacity = 1, .point_pixels = 3};

bool settings_parse_missing(const char *text, opr_missing *rule, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    *rule = strcasecmp(text, "none") == 0 || isnan(*value) ? OPR_MISSING_NONE : OPR_MISSING_STATED;
    return strcasecmp(text, "none") == 0 || (end != text && !*end && !isinf(*value));
}

opr_status settings_check_camera(const camera_settings *camera, opr_error *err)
{
    if (camera->near.is_set && camera->far.is_set && camera->near.value >= camera->far.value)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`near` must be less than `far`");
    if (camera->near.is_set && camera->near.value <= 0 && camera->ortho_height == 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`near` must be above 0 in a perspective view");
    return OPR_OK;
}

opr_status settings_check_volume(const scene_settings *scene, const volume_settings *volume,
                                 opr_error *err)
{
    const label_settings *labels = &volume->labels;
    const bool has_range = volume->range[0] < volume->range[1];
    if ((volume->property.file || volume->property.preset) && volume->logarithmic)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "`log` shapes a `colormap` or `color`; `tf` and `preset` have their own scale");
    if (volume->logarithmic && has_range && volume->range[0] <= 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`log` needs a `range` that starts above 0");
    if (!labels->source.file && labels->series)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "labels need a segmentation: add `labels FILE` for the same volume");
    if (volume->cuts.planes.count + scene->cuts.planes.count > OPR_MAX_CLIP_PLANES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`clip` and `clip-all` give a volume more than %d planes",
                        OPR_MAX_CLIP_PLANES);
    return OPR_OK;
}

bool settings_describe_movie(const scene_settings *scene)
{
    return scene->movie.turntable || scene->movie.keyframes.count || scene->movie.plays;
}

void settings_size(const scene_settings *scene, int *width, int *height)
{
    *width = scene->size[0] ? scene->size[0] : 1280;
    *height = scene->size[1] ? scene->size[1] : 720;
}

void slices_forget(slice_settings *settings, slice_axes kind, int index, int count)
{
    if (kind != (settings->axes == AXES_WORLD ? AXES_VOLUME : settings->axes))
        return;
    const bool is_gone = settings->along ? settings->along == index + 1 : index == count;
    settings->along = is_gone ? 0 : settings->along - (settings->along > index);
    if (is_gone && kind != AXES_VOLUME)
        settings->axes = AXES_VOLUME;
}
