// The depth modes: each gets the viewport's depth into the exchange's depth buffer.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_depth_comp[], opr_shader_depth_frag[];

enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 8 }; // as in depth.comp

static void read_into_exchange(opr_gl *gl, int x, int y, GLenum layout, GLenum type)
{
    void *to = opr_exchange_bind(&gl->exchange, OPR_BUFFER_DEPTH, GL_PIXEL_PACK_BUFFER);
    glReadPixels(x, y, gl->surface.width, gl->surface.height, layout, type, to);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static opr_status capture_float(opr_gl *gl, opr_error *err)
{
    read_into_exchange(gl, gl->surface.x, gl->surface.y, GL_DEPTH_COMPONENT, GL_FLOAT);
    return opr_gl_check("read depth", err);
}

static opr_status capture_packed(opr_gl *gl, opr_error *err)
{
    read_into_exchange(gl, gl->surface.x, gl->surface.y, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8);
    return opr_gl_check("read depth and stencil", err);
}

static opr_status draw_into_depth_as_color(opr_gl *gl, GLenum format, opr_error *err)
{
    const int width = gl->surface.width, height = gl->surface.height;
    OPR_TRY(opr_texture_prepare(&gl->depth_as_color, format, width, height, err));
    opr_texture_bind_framebuffer(&gl->depth_as_color, GL_DRAW_FRAMEBUFFER);
    opr_guard_use_viewport(&gl->guard, width, height);
    return OPR_OK;
}

static opr_status store_by_compute(opr_gl *gl, opr_error *err)
{
    OPR_TRY(opr_compute_program(&gl->depth_program, "", opr_shader_depth_comp, err));
    glUseProgram(gl->depth_program);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, gl->exchange.buffers[OPR_BUFFER_DEPTH]);
    glDispatchCompute((GLuint)(gl->surface.width + GROUP_WIDTH - 1) / GROUP_WIDTH,
                      (GLuint)(gl->surface.height + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return OPR_OK;
}

// Without compute shaders: draw depth as colour, which drivers do read quickly.
static opr_status store_by_drawing(opr_gl *gl, opr_error *err)
{
    OPR_TRY(opr_quad_program(&gl->depth_program, "", opr_shader_depth_frag, err));
    OPR_TRY(draw_into_depth_as_color(gl, GL_R32F, err));
    glUseProgram(gl->depth_program);
    glBindTexture(GL_TEXTURE_2D, gl->depth_copy.name);
    opr_draw_quad();
    opr_texture_bind_framebuffer(&gl->depth_as_color, GL_READ_FRAMEBUFFER);
    read_into_exchange(gl, 0, 0, GL_RED, GL_FLOAT);
    return OPR_OK;
}

static opr_status capture_by_shader(opr_gl *gl, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    OPR_TRY(opr_texture_prepare(&gl->depth_copy, s->depth->internal, s->width, s->height, err));
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, s->x, s->y, s->width, s->height);
    OPR_TRY(opr_has_compute(&gl->context) ? store_by_compute(gl, err) : store_by_drawing(gl, err));
    return opr_gl_check("copy depth with a shader", err);
}

// glCopyPixels makes fragments, so the fixed-function stages must leave them alone.
static void disable_fixed_function(void)
{
    static const GLenum targets[] = {GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D,
                                     GL_TEXTURE_RECTANGLE, GL_TEXTURE_CUBE_MAP};
    for (GLenum unit = (GLenum)opr_get_integer(GL_MAX_TEXTURE_UNITS); unit-- > 0;) {
        glActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < OPR_COUNT(targets); i++)
            glDisable(targets[i]);
    }
    glDisable(GL_FOG);
    glDisable(GL_COLOR_SUM);
    glUseProgram(0);
    glPixelZoom(1, 1);
    glWindowPos2i(0, 0);
}

// The copy lands in a texture of our own, so the frame's colour needs no saving.
static opr_status capture_as_color(opr_gl *gl, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    OPR_TRY(opr_texture_prepare(&gl->depth_copy, GL_DEPTH24_STENCIL8, s->width, s->height, err));
    OPR_TRY(draw_into_depth_as_color(gl, GL_RGBA8, err));
    // Mesa wants depth and stencil in the destination too, though it writes neither.
    glFramebufferTexture(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, gl->depth_copy.name, 0);
    glPushAttrib(GL_CURRENT_BIT | GL_ENABLE_BIT | GL_PIXEL_MODE_BIT);
    disable_fixed_function();
    // BGRA puts depth's top byte in blue, so the bytes R, G, B are a little-endian number.
    glCopyPixels(s->x, s->y, s->width, s->height, GL_DEPTH_STENCIL_TO_BGRA_NV);
    glPopAttrib();
    opr_texture_bind_framebuffer(&gl->depth_as_color, GL_READ_FRAMEBUFFER);
    read_into_exchange(gl, 0, 0, GL_RGBA, GL_UNSIGNED_BYTE);
    return opr_gl_check("copy depth to colour", err);
}

static const char *needs_d24s8(const opr_gl *gl)
{
    const opr_depth_format *depth = gl->surface.depth;
    if (!depth->has_stencil)
        return "the framebuffer has no stencil buffer";
    return depth->is_float ? "it would round floating-point depth to 24 bits" : NULL;
}

static const char *needs_depth_to_color(const opr_gl *gl)
{
    if (!gl->context.compatibility)
        return "it needs a compatibility-profile context";
    if (!gl->context.copy_depth_to_color)
        return "the driver lacks GL_NV_copy_depth_to_color";
    return needs_d24s8(gl);
}

const opr_depth_route opr_depth_routes[OPR_DEPTH_MODES] = {
    [OPR_DEPTH_MODE_AUTO] = {.name = "auto"},
    [OPR_DEPTH_MODE_SHADER] = {"shader", OPR_DEPTH_FLOAT, NULL, capture_by_shader},
    [OPR_DEPTH_MODE_DEPTH_TO_COLOR] = {"depth-to-color", OPR_DEPTH_LOW_24, needs_depth_to_color,
                                       capture_as_color},
    [OPR_DEPTH_MODE_PBO_PACKED] = {"pbo-packed", OPR_DEPTH_HIGH_24, needs_d24s8, capture_packed},
    [OPR_DEPTH_MODE_PBO_FLOAT] = {"pbo-float", OPR_DEPTH_FLOAT, NULL, capture_float},
    [OPR_DEPTH_MODE_HOST] = {"host", OPR_DEPTH_FLOAT, NULL, capture_float},
    [OPR_DEPTH_MODE_OFF] = {.name = "off"},
};

const char *opr_depth_mode_name(opr_depth_mode mode)
{
    return (unsigned)mode < OPR_DEPTH_MODES ? opr_depth_routes[mode].name : NULL;
}

static opr_status from_link(opr_gl *gl, opr_status status, const opr_error *why, opr_error *err)
{
    if (status == OPR_OK)
        return OPR_OK;
    if (status == OPR_ERR_DEVICE)
        opr_abandon_interop(gl, why);
    return OPR_FAIL(err, status, "%s", why->message);
}

opr_status opr_hand_over(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    const bool by_host = mode == OPR_DEPTH_MODE_HOST || gl->interop.status != OPR_OK;
    const opr_link *link = by_host ? gl->host_link : gl->direct_link;
    const size_t bytes = opr_surface_pixels(&gl->surface) * 4;
    opr_error why;
    OPR_TRY(from_link(gl, opr_exchange_prepare(&gl->exchange, link, bytes, &why), &why, err));

    opr_timers_mark(&gl->timers, OPR_BEFORE_DEPTH);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->surface.framebuffer);
    if (opr_depth_routes[mode].capture)
        OPR_TRY(opr_depth_routes[mode].capture(gl, err));
    opr_timers_mark(&gl->timers, OPR_AFTER_DEPTH);
    return from_link(gl, link->map(&gl->exchange, &why), &why, err);
}
