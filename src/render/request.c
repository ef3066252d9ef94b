#include "render/request.h"

#include "base/common.h"
#include "base/vector.h"
#include "core/footprint.h"
#include "render/matrices.h"

#include <math.h>

enum { MAX_PIXELS_A_SIDE = 1 << 16 };
#define BRIGHTEST 1e12 // of emission and of lights, whose product must fit a float

static opr_status check_cuts(const opr_instance *instance, opr_error *err)
{
    for (int axis = 0; axis < 3 && instance->crop; axis++)
        if (!(instance->crop->low_mm[axis] <= instance->crop->high_mm[axis]))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the crop box runs from %g to %g along %c; put the lower end first",
                            instance->crop->low_mm[axis], instance->crop->high_mm[axis],
                            "xyz"[axis]);
    const size_t count = instance->clip_plane_count;
    if (count > OPR_MAX_CLIP_PLANES || (count && !instance->clip_planes))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%zu clip planes were named; pass an array of at most %d", count,
                        OPR_MAX_CLIP_PLANES);
    for (size_t i = 0; i < count; i++) {
        const opr_clip_plane *plane = &instance->clip_planes[i];
        const double length = hypot(hypot(plane->normal[0], plane->normal[1]), plane->normal[2]);
        if (!isnormal(length) || !isfinite(plane->offset))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "clip plane %zu needs finite numbers and a normal other than 0, 0, 0",
                            i + 1);
    }
    return OPR_OK;
}

static opr_status check_labels(const opr_label_map *map, opr_error *err)
{
    if (!map->volume || (map->style_count && !map->styles))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a label map's volume or styles are NULL");
    if ((unsigned)map->others > OPR_LABEL_HIDDEN || map->others == OPR_LABEL_COLORED)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "labels without a style must be automatic, plain or hidden");
    for (size_t i = 0; i < map->style_count; i++) {
        const opr_label_style *style = &map->styles[i];
        bool valid = (unsigned)style->effect <= OPR_LABEL_HIDDEN;
        for (int c = 0; c < 3; c++)
            valid &= style->rgb[c] >= 0 && style->rgb[c] <= 1;
        if (!valid)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the style of label %lld needs a known effect and a colour in 0..1",
                            (long long)style->label);
    }
    return OPR_OK;
}

opr_status opr_resolve_instance(opr_instance *instance, opr_label_map *labels, opr_error *err)
{
    if (!instance->volume || !instance->transfer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "an instance needs both a volume and a transfer function");
    OPR_TRY(check_cuts(instance, err));
    if (instance->model)
        OPR_TRY(opr_check_model(instance->model, err));
    instance->emission = instance->emission != 0 ? instance->emission : 1;
    if (!(instance->emission >= 1 / BRIGHTEST && instance->emission <= BRIGHTEST))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the emission is %g; it must lie in %g..%g",
                        instance->emission, 1 / BRIGHTEST, BRIGHTEST);
    if (!instance->labels)
        return OPR_OK;
    OPR_TRY(OPR_STRUCT_IN(opr_label_map, labels, instance->labels, err));
    instance->labels = labels;
    return check_labels(labels, err);
}

static bool is_light(const double rgb[3])
{
    return rgb[0] >= 0 && rgb[1] >= 0 && rgb[2] >= 0 && rgb[0] + rgb[1] + rgb[2] <= BRIGHTEST;
}

static opr_status check_lights(const opr_scene *scene, opr_error *err)
{
    if (!isfinite(length_of(scene->light_direction)))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the light's direction is not finite");
    if (scene->light_count > OPR_MAX_LIGHTS || !scene->light_count != !scene->lights)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`light_count` is %zu; give an array of 1 to %d lights, or leave it NULL",
                        scene->light_count, OPR_MAX_LIGHTS);
    if (!is_light(scene->ambient_rgb))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the ambient colour must lie in 0..%g", BRIGHTEST);
    for (size_t i = 0; i < scene->light_count; i++) {
        const opr_light *light = &scene->lights[i];
        const double length = length_of(light->vector);
        if ((unsigned)light->kind > OPR_LIGHT_POINT || !is_light(light->rgb) ||
            !(light->falloff_mm >= 0) ||
            !(light->kind == OPR_LIGHT_POINT ? isfinite(length) : isnormal(length)))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "light %zu needs a known kind, a finite place or a direction, a colour "
                            "in 0..%g, and no negative falloff",
                            i + 1, BRIGHTEST);
    }
    return OPR_OK;
}

opr_status opr_resolve_scene(const opr_scene *given, opr_request *request, opr_error *err)
{
    opr_scene *scene = &request->scene;
    OPR_TRY(OPR_STRUCT_IN(opr_scene, scene, given, err));
    scene->refinement = scene->refinement ? scene->refinement : 1;
    scene->end_opacity = scene->end_opacity != 0 ? scene->end_opacity : OPR_END_OPACITY;
    OPR_TRY(opr_check_camera(scene->view, scene->projection, err));
    if (scene->instances && !scene->instance_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the scene has `instances` but no `instance_count`; set that, or for an "
                        "empty scene leave `instances` NULL");
    if ((unsigned)scene->refinement > OPR_MAX_REFINEMENT)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the refinement is %d; it must lie in 1..%d",
                        scene->refinement, OPR_MAX_REFINEMENT);
    if (!(scene->step_voxels >= 0 && scene->step_voxels <= 1024))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the step is %g voxels; it must be above 0 and at most 1024",
                        scene->step_voxels);
    if (!(scene->end_opacity > 0 && scene->end_opacity <= 1))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "end_opacity is %g; it must lie in 0..1",
                        scene->end_opacity);
    if ((unsigned)scene->display > OPR_DISPLAY_TRANSMITTANCE ||
        !isfinite(scene->display_range[1] - scene->display_range[0]))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the display is unknown or its range is not finite");
    if ((unsigned)scene->z_order > OPR_Z_REVERSED ||
        !(scene->log_depth_far >= 0 && scene->log_depth_far < 1e30))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "z_order is unknown or log_depth_far is not a distance");
    OPR_TRY(check_lights(scene, err));
    if (scene->instance_count > OPR_MAX_INSTANCES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the scene has %zu volumes and channels; at most %d can be drawn together",
                        scene->instance_count, OPR_MAX_INSTANCES);
    for (size_t i = 0; i < scene->instance_count; i++) {
        OPR_TRY(opr_instance_at(scene, i, &request->instances[i], err));
        OPR_TRY(opr_resolve_instance(&request->instances[i], &request->labels[i], err));
    }
    scene->instances = request->instances;
    return OPR_OK;
}

static opr_status check_layers(const opr_target *target, opr_error *err)
{
    const opr_layers *layers = &target->layers;
    const opr_shadow_map *map = &target->shadow;
    if ((unsigned)layers->count > OPR_MAX_LAYERS || (unsigned)map->layers.count > OPR_MAX_LAYERS)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "there are %d layers, and %d of shadow; each must lie in 0..%d",
                        layers->count, map->layers.count, OPR_MAX_LAYERS);
    if (layers->count && (!layers->depths || !layers->colors))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "layers need both depths and colours");
    if (map->layers.count &&
        (!map->layers.depths || !map->matrix || map->width < 1 || map->height < 1 ||
         map->width > MAX_PIXELS_A_SIDE || map->height > MAX_PIXELS_A_SIDE))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a shadow map needs depths, a matrix, and sides in 1..%d",
                        MAX_PIXELS_A_SIDE);
    return OPR_OK;
}

static opr_status resolve_depth(opr_target *target, opr_error *err)
{
    double *range = target->depth_range;
    if (range[0] == 0 && range[1] == 0)
        range[1] = 1;
    if ((float)range[0] == (float)range[1] || !(fabs(range[0]) + fabs(range[1]) <= 2))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the depth range is %g to %g; it needs two different ends in 0..1",
                        range[0], range[1]);
    if (!target->second_depth != !target->second_pixels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "give both second_depth and second_pixels, or neither");
    target->surface_opacity = target->surface_opacity != 0 ? target->surface_opacity : 0.5;
    if (!(target->surface_opacity > 0 && target->surface_opacity < 1))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "surface_opacity is %g; it must lie between 0 and 1",
                        target->surface_opacity);
    return OPR_OK;
}

// A misaligned access would end the host's whole CUDA context.
static opr_status check_alignment(const opr_target *target, opr_error *err)
{
    const bool on_device = target->memory == OPR_MEMORY_DEVICE;
    const uintptr_t alignments[] = {
        [OPR_PIXEL_RGBA8] = on_device ? 4 : 1, [OPR_PIXEL_RGBA32F] = on_device ? 16 : 4};
    const uintptr_t pixel = alignments[target->pixel_format],
                    layer = alignments[target->layer_format];
    const uintptr_t pixels = (uintptr_t)target->pixels | (uintptr_t)target->second_pixels;
    const uintptr_t depths = (uintptr_t)target->depth | (uintptr_t)target->second_depth |
                             (uintptr_t)target->surface_depth | (uintptr_t)target->layers.depths |
                             (uintptr_t)target->shadow.layers.depths;
    if (pixels % pixel || depths % 4 || (uintptr_t)target->layers.colors % layer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the target's pixels must be aligned to %d bytes, its layers' colours to "
                        "%d and its depths to 4",
                        (int)pixel, (int)layer);
    return OPR_OK;
}

opr_status opr_resolve_target(const opr_target *given, opr_target *target, opr_error *err)
{
    OPR_TRY(OPR_STRUCT_IN(opr_target, target, given, err));
    target->downscale = target->downscale ? target->downscale : 1;
    if ((unsigned)target->width > MAX_PIXELS_A_SIDE || (unsigned)target->height > MAX_PIXELS_A_SIDE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the target is %dx%d; each side must lie in 0..%d",
                        target->width, target->height, MAX_PIXELS_A_SIDE);
    if ((unsigned)target->downscale > MAX_PIXELS_A_SIDE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "downscale is %d; it must lie in 1..%d",
                        target->downscale, MAX_PIXELS_A_SIDE);
    if ((unsigned)target->pixel_format > OPR_PIXEL_RGBA32F ||
        (unsigned)target->layer_format > OPR_PIXEL_RGBA32F ||
        (unsigned)target->color_space > OPR_COLOR_LINEAR ||
        (unsigned)target->depth_encoding > OPR_DEPTH_LOW_24 ||
        (unsigned)target->memory > OPR_MEMORY_DEVICE)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "the target's pixel format, colour space, depth encoding or memory is unknown");
    if (!target->pixels && target->width && target->height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the target's `pixels` is NULL");
    OPR_TRY(check_layers(target, err));
    OPR_TRY(check_alignment(target, err));
    return resolve_depth(target, err);
}
