// One frame: depth in, march, quad out.
#include "gl/pipeline.h"

static const opr_link *link_for(const opr_gl *gl, opr_depth_mode mode)
{
    if (mode == OPR_DEPTH_MODE_HOST || gl->interop.status != OPR_OK)
        return gl->links.host;
    if (mode == OPR_DEPTH_MODE_SHARED)
        return gl->links.shared;
    return mode == OPR_DEPTH_MODE_IMAGE ? gl->links.image : gl->links.direct;
}

// A link that fails takes with it all the modes that use it.
static opr_status from_link(opr_gl *gl, opr_depth_mode mode, opr_status status,
                            const opr_error *why, opr_error *err)
{
    if (status == OPR_OK)
        return OPR_OK;
    if (status == OPR_ERR_DEVICE && mode == OPR_DEPTH_MODE_SHARED) {
        gl->verdicts[mode] = (opr_verdict){true, *why};
        gl->setbacks++;
    } else if (status == OPR_ERR_DEVICE) {
        opr_abandon_interop(gl, why);
    }
    return OPR_FAIL(err, status, "%s", why->message);
}

static opr_status hand_over(opr_gl *gl, opr_depth_mode mode, bool capture, bool with_layers,
                            opr_error *err)
{
    const opr_depth_route *route = &opr_depth_routes[mode];
    const int stops = gl->surface.samples && route->sees_samples ? 2 : 1;
    const opr_layout layout = {
        .link = link_for(gl, mode),
        .width = gl->surface.width,
        .height = gl->surface.height,
        .planes = stops,
        .pixel_format = gl->is_linear || gl->surface.is_deep ? OPR_PIXEL_RGBA32F : OPR_PIXEL_RGBA8,
        .has_surface_depth = gl->params.write_depth,
        .layer_bytes = gl->layer_bytes,
        .read_directly = route->reads_directly};
    opr_error why;
    OPR_TRY(from_link(gl, mode, opr_exchange_prepare(&gl->exchange, &layout, &why), &why, err));
    gl->exchange.stream = gl->params.cuda_stream;

    opr_timers_mark(&gl->timers, OPR_BEFORE_DEPTH);
    if (capture && route->capture)
        OPR_TRY(route->capture(gl, err));
    if (with_layers)
        OPR_TRY(opr_layers_capture(gl, err));
    opr_timers_mark(&gl->timers, OPR_AFTER_DEPTH);
    return from_link(gl, mode, layout.link->map(&gl->exchange, &why), &why, err);
}

opr_status opr_hand_over(opr_gl *gl, opr_depth_mode mode, bool capture, opr_error *err)
{
    return hand_over(gl, mode, capture, false, err);
}

static opr_status march(opr_gl *gl, const opr_scene *scene, opr_depth_mode mode, opr_error *err)
{
    OPR_TRY(hand_over(gl, mode, true, true, err));
    opr_exchange *exchange = &gl->exchange;
    const opr_surface *s = &gl->surface;
    opr_target *target =
        opr_target(.width = s->width, .height = s->height, .downscale = gl->params.downscale,
                   .upsample = true, .pixel_format = exchange->layout.pixel_format,
                   .color_space = gl->is_linear ? OPR_COLOR_LINEAR : OPR_COLOR_DISPLAY,
                   .pixels = exchange->mapped[OPR_BUFFER_PIXELS],
                   .depth = mode == OPR_DEPTH_MODE_OFF ? NULL : exchange->mapped[OPR_BUFFER_DEPTH],
                   .depth_encoding = opr_depth_routes[mode].encoding,
                   .memory = exchange->layout.link->memory, .cuda_stream = gl->params.cuda_stream,
                   .depth_range = {s->depth_range[0], s->depth_range[1]},
                   .clip_zero_to_one = s->clip_zero_to_one, .top_row_first = s->top_row_first,
                   .surface_opacity = gl->params.surface_opacity);
    const int stops = exchange->layout.planes;
    if (stops > 1) {
        target->second_depth = opr_mapped_plane(exchange, OPR_BUFFER_DEPTH, 1);
        target->second_pixels = opr_mapped_plane(exchange, OPR_BUFFER_PIXELS, 1);
    }
    if (gl->params.write_depth)
        target->surface_depth = opr_mapped_plane(exchange, OPR_BUFFER_PIXELS, stops);
    opr_layers_describe(gl, target);
    return opr_exchange_unmap(exchange, opr_render(gl->renderer, scene, target, err), err);
}

static void remember(opr_gl *gl, opr_depth_mode mode)
{
    opr_render_stats marcher = {.struct_size = sizeof marcher};
    opr_renderer_stats(gl->renderer, false, &marcher, NULL);
    gl->last = (opr_gl_stats){.depth_mode = mode,
                              .msaa_samples = gl->surface.samples,
                              .reversed_z = marcher.reversed_z,
                              .depth_format = gl->surface.depth->name};
    if (gl->surface.samples && mode != OPR_DEPTH_MODE_OFF && !opr_depth_routes[mode].sees_samples &&
        !gl->noted_rims) {
        opr_note(&gl->log,
                 "depth mode %s carries one depth a pixel, so multisampled silhouettes get a rim; "
                 "shader, shared and image are exact",
                 opr_depth_mode_name(mode));
        gl->noted_rims = true;
    }
}

// Copying depth and drawing the quad both take time by the pixel. The scene has not been checked
// yet: if it is wrong, the march will say so.
static opr_rectangle footprint_of(const opr_gl *gl, const opr_scene *given)
{
    const opr_surface *s = &gl->surface;
    opr_scene scene;
    if (gl->params.layer_count || OPR_STRUCT_IN(opr_scene, &scene, given, NULL) != OPR_OK ||
        !scene.view || !scene.projection)
        return opr_whole_viewport(s);
    // A downscaled picture spreads when it is stretched.
    return opr_footprint(&scene, s->width, s->height, s->top_row_first,
                         gl->params.downscale > 1 ? 3.0 * gl->params.downscale : 2);
}

static opr_status draw_once(opr_gl *gl, const opr_scene *scene, opr_error *err)
{
    opr_depth_mode mode = OPR_DEPTH_MODE_AUTO;
    gl->footprint = opr_whole_viewport(&gl->surface); // a mode is checked on all of it
    OPR_TRY(opr_choose_mode(gl, gl->params.depth_mode, &mode, err));
    gl->footprint = footprint_of(gl, scene);
    OPR_TRY(march(gl, scene, mode, err));
    remember(gl, mode);
    return opr_composite(gl, err);
}

static bool wants_linear_light(const opr_gl *gl)
{
    const opr_surface *s = &gl->surface;
    if (gl->params.color_space)
        return gl->params.color_space == OPR_COLOR_LINEAR;
    return s->is_float || (s->is_srgb && (gl->is_offscreen ||
                                          opr_guard_host_has(&gl->guard, GL_FRAMEBUFFER_SRGB)));
}

opr_status opr_draw_bound(opr_gl *gl, const opr_scene *scene, opr_error *err)
{
    opr_timers_mark(&gl->timers, OPR_AFTER_GEOMETRY);
    OPR_TRY(opr_pipeline_inspect(gl, err));
    gl->is_linear = wants_linear_light(gl);
    if (gl->params.write_depth && !gl->is_offscreen && !gl->surface.depth->internal)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "write_depth is set, but the framebuffer has no depth buffer; attach one");
    if (opr_surface_pixels(&gl->surface) == 0)
        return OPR_OK;
    OPR_TRY(opr_layers_plan(gl, err));
    opr_status status = OPR_OK;
    int setbacks = 0;
    do { // a setback rules a route out, so the next try takes another
        setbacks = gl->setbacks;
        status = draw_once(gl, scene, err);
    } while (status != OPR_OK && gl->setbacks != setbacks);
    return status;
}

static opr_status check_arguments(const opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    if (!gl)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the opr_gl handle is NULL");
    if (!opr_depth_mode_name(mode))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "depth mode %d is unknown", (int)mode);
    return OPR_OK;
}

opr_status opr_take_params(opr_gl *gl, const opr_gl_draw_params *params, opr_error *err)
{
    opr_gl_draw_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_gl_draw_params, &p, params ? params : opr_gl_draw_params(), err));
    OPR_TRY(check_arguments(gl, p.depth_mode, err));
    if ((unsigned)p.color_space > OPR_COLOR_LINEAR)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "colour space %d is unknown", (int)p.color_space);
    gl->params = p;
    gl->is_offscreen = false;
    return OPR_OK;
}

opr_status opr_gl_draw(opr_gl *gl, const opr_scene *scene, const opr_gl_draw_params *params,
                       opr_error *err)
{
    OPR_TRY(opr_take_params(gl, params, err));
    OPR_TRY(opr_pipeline_enter(gl, err));
    return opr_pipeline_leave(gl, opr_draw_bound(gl, scene, err), err);
}

static opr_status check(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    OPR_TRY(opr_pipeline_inspect(gl, err));
    if (opr_surface_pixels(&gl->surface) == 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the viewport is empty; set one to check a mode");
    return mode == OPR_DEPTH_MODE_AUTO ? opr_choose_mode(gl, mode, &mode, err)
                                       : opr_check_mode(gl, mode, err);
}

opr_status opr_gl_check_depth_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    OPR_TRY(check_arguments(gl, mode, err));
    gl->params.cuda_stream = NULL; // the last draw's may be gone
    OPR_TRY(opr_pipeline_enter(gl, err));
    return opr_pipeline_leave(gl, check(gl, mode, err), err);
}

void opr_gl_begin_frame(opr_gl *gl)
{
    if (gl && opr_owner_check(&gl->owner, NULL) == OPR_OK)
        opr_timers_mark(&gl->timers, OPR_BEFORE_GEOMETRY);
}

opr_status opr_gl_get_stats(opr_gl *gl, bool wait, opr_gl_stats *out, opr_error *err)
{
    OPR_TRY(check_arguments(gl, OPR_DEPTH_MODE_AUTO, err));
    OPR_TRY(opr_owner_check(&gl->owner, err));
    opr_render_stats marcher = {.struct_size = sizeof marcher};
    OPR_TRY(opr_renderer_stats(gl->renderer, wait, &marcher, err));
    opr_timers_collect(&gl->timers, &gl->context, wait);
    opr_gl_stats stats = gl->last;
    stats.interop_failure = gl->interop.status != OPR_OK ? gl->interop.message : NULL;
    stats.geometry_ms = gl->timers.geometry_ms;
    stats.depth_ms = gl->timers.depth_ms;
    stats.march_ms = marcher.march_ms;
    stats.composite_ms = gl->timers.composite_ms;
    return OPR_STRUCT_OUT(opr_gl_stats, out, &stats, err);
}
