#include "render/request.h"

#include "util/common.h"

#include <math.h>

enum { MAX_PIXELS_A_SIDE = 1 << 16 };

opr_status opr_resolve_scene(const opr_scene *given, opr_scene *scene, opr_instance *instance,
                             opr_error *err)
{
    OPR_TRY(OPR_STRUCT_IN(opr_scene, scene, given, err));
    scene->refinement = scene->refinement ? scene->refinement : 1;
    scene->end_opacity = scene->end_opacity != 0 ? scene->end_opacity : OPR_END_OPACITY;
    if (!scene->view || !scene->projection)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the scene needs a view and a projection matrix");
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
    if ((unsigned)scene->display > OPR_DISPLAY_SAMPLES ||
        !isfinite(scene->display_range[1] - scene->display_range[0]))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the display is unknown or its range is not finite");
    if ((unsigned)scene->z_order > OPR_Z_REVERSED ||
        !(scene->log_depth_far >= 0 && scene->log_depth_far < 1e30))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "z_order is unknown or log_depth_far is not a distance");
    if (scene->instance_count > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the scene has %zu volumes, and this release draws one at a time",
                        scene->instance_count);
    if (scene->instance_count == 0)
        return OPR_OK;
    OPR_TRY(OPR_STRUCT_IN(opr_instance, instance, scene->instances, err));
    if (!instance->volume || !instance->transfer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "an instance needs both a volume and a transfer function");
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
    const uintptr_t pixel =
        target->pixel_format == OPR_PIXEL_RGBA32F ? (on_device ? 16 : 4) : (on_device ? 4 : 1);
    const uintptr_t pixels = (uintptr_t)target->pixels | (uintptr_t)target->second_pixels;
    const uintptr_t depths = (uintptr_t)target->depth | (uintptr_t)target->second_depth |
                             (uintptr_t)target->surface_depth;
    if (pixels % pixel || depths % 4)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the target's pixels must be aligned to %d bytes and its depths to 4",
                        (int)pixel);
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
        (unsigned)target->depth_encoding > OPR_DEPTH_LOW_24 ||
        (unsigned)target->memory > OPR_MEMORY_DEVICE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the target's pixel format, depth encoding or memory is unknown");
    if (!target->pixels && target->width && target->height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the target's `pixels` is NULL");
    OPR_TRY(check_alignment(target, err));
    return resolve_depth(target, err);
}
