// One frame: depth in, march, quad out.
#include "gl/pipeline.h"

static opr_status march(opr_gl *gl, const opr_scene *scene, opr_depth_mode mode, int downscale,
                        opr_error *err)
{
    OPR_TRY(opr_hand_over(gl, mode, err));
    opr_exchange *exchange = &gl->exchange;
    const opr_target *target =
        opr_target(.width = gl->surface.width, .height = gl->surface.height, .downscale = downscale,
                   .pixels = exchange->mapped[OPR_BUFFER_PIXELS],
                   .depth = mode == OPR_DEPTH_MODE_OFF ? NULL : exchange->mapped[OPR_BUFFER_DEPTH],
                   .depth_encoding = opr_depth_routes[mode].encoding,
                   .memory = exchange->link->memory);
    const opr_status status = opr_render(gl->renderer, scene, target, err);
    const opr_status unmapped = exchange->link->unmap(exchange, status == OPR_OK ? err : NULL);
    return status == OPR_OK ? unmapped : status;
}

static opr_status draw(opr_gl *gl, const opr_scene *scene, const opr_gl_draw_params *params,
                       opr_error *err)
{
    opr_depth_mode mode = OPR_DEPTH_MODE_AUTO;
    OPR_TRY(opr_choose_mode(gl, params->depth_mode, &mode, err));
    OPR_TRY(march(gl, scene, mode, params->downscale, err));
    gl->mode = mode;
    return opr_composite(gl, params->downscale, err);
}

static opr_status check_arguments(const opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    if (!gl)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the opr_gl handle is NULL");
    if (!opr_depth_mode_name(mode))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "depth mode %d is unknown", (int)mode);
    return OPR_OK;
}

opr_status opr_gl_draw(opr_gl *gl, const opr_scene *scene, const opr_gl_draw_params *params,
                       opr_error *err)
{
    opr_gl_draw_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_gl_draw_params, &p, params ? params : opr_gl_draw_params(), err));
    OPR_TRY(check_arguments(gl, p.depth_mode, err));
    p.downscale = p.downscale ? p.downscale : 1;

    opr_timers_mark(&gl->timers, OPR_AFTER_GEOMETRY);
    opr_status status = opr_pipeline_enter(gl, err);
    if (status == OPR_OK && opr_surface_pixels(&gl->surface) > 0) {
        const opr_status interop = gl->interop.status;
        status = draw(gl, scene, &p, err);
        if (status != OPR_OK && gl->interop.status != interop)
            status = draw(gl, scene, &p, err); // interop has just failed: go through the host
    }
    return opr_pipeline_leave(gl, status, err);
}

opr_status opr_gl_check_depth_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    OPR_TRY(check_arguments(gl, mode, err));
    opr_status status = opr_pipeline_enter(gl, err);
    if (status == OPR_OK && opr_surface_pixels(&gl->surface) == 0)
        status = OPR_FAIL(err, OPR_ERR_ARGUMENT, "the viewport is empty; set one to check a mode");
    if (status == OPR_OK)
        status = mode == OPR_DEPTH_MODE_AUTO ? opr_choose_mode(gl, mode, &mode, err)
                                             : opr_check_mode(gl, mode, err);
    return opr_pipeline_leave(gl, status, err);
}

void opr_gl_begin_frame(opr_gl *gl)
{
    if (gl)
        opr_timers_mark(&gl->timers, OPR_BEFORE_GEOMETRY);
}

opr_status opr_gl_get_stats(opr_gl *gl, bool wait, opr_gl_stats *out, opr_error *err)
{
    OPR_TRY(check_arguments(gl, OPR_DEPTH_MODE_AUTO, err));
    opr_render_stats marcher = {.struct_size = sizeof marcher};
    OPR_TRY(opr_renderer_stats(gl->renderer, wait, &marcher, err));
    opr_timers_collect(&gl->timers, &gl->context, wait);
    const opr_gl_stats stats = {
        .depth_mode = gl->mode,
        .msaa_samples = gl->surface.samples,
        .depth_format = gl->surface.depth ? gl->surface.depth->name : "none",
        .interop_failure = gl->interop.status != OPR_OK ? gl->interop.message : NULL,
        .geometry_ms = gl->timers.geometry_ms,
        .depth_ms = gl->timers.depth_ms,
        .march_ms = marcher.march_ms,
        .composite_ms = gl->timers.composite_ms,
    };
    return OPR_STRUCT_OUT(opr_gl_stats, out, &stats, err);
}
