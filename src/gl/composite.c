// The way back: the marcher's pixels go over the frame on a quad.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_composite_frag[];

static const char *const defines[OPR_PROGRAMS] = {
    [OPR_PROGRAM_COMPOSITE] = "",
    [OPR_PROGRAM_COMPOSITE + 1] = "#define MULTISAMPLED\n",
    [OPR_PROGRAM_SURFACE_DEPTH] = "#define SURFACE_DEPTH\n",
    [OPR_PROGRAM_FROM_BUFFER + OPR_PROGRAM_COMPOSITE] = "#define FROM_BUFFER\n",
    [OPR_PROGRAM_FROM_BUFFER + OPR_PROGRAM_COMPOSITE + 1] =
        "#define FROM_BUFFER\n#define MULTISAMPLED\n",
    [OPR_PROGRAM_FROM_BUFFER + OPR_PROGRAM_SURFACE_DEPTH] =
        "#define FROM_BUFFER\n#define SURFACE_DEPTH\n",
};

static void set_inset(GLuint program, const opr_surface *s, opr_rectangle part)
{
    const float across = 2 / (float)s->width, up = 2 / (float)s->height;
    const float below = (float)part.y * up, above = (float)(s->height - part.y - part.height) * up;
    glUniform4f(glGetUniformLocation(program, "inset"), (float)part.x * across,
                s->top_row_first ? above : below, (float)(s->width - part.x - part.width) * across,
                s->top_row_first ? below : above);
}

// Draws part of the picture on unit 0 that starts at this row.
static opr_status draw_part(opr_gl *gl, opr_program which, const opr_surface *s, opr_rectangle part,
                            int first_row, opr_error *err)
{
    OPR_TRY(opr_quad_program(&gl->programs[which], defines[which], opr_shader_composite_frag, err));
    const GLuint program = gl->programs[which];
    const double *range = s->depth_range;
    const double far = gl->last.reversed_z ? fmin(range[0], range[1]) : fmax(range[0], range[1]);
    opr_use_program(program, s->samples);
    glUniform2i(glGetUniformLocation(program, "viewport_origin"), s->x, s->y);
    glUniform1i(glGetUniformLocation(program, "width"), s->width);
    glUniform1i(glGetUniformLocation(program, "first_row"), first_row);
    glUniform1f(glGetUniformLocation(program, "no_surface"), gl->is_offscreen ? (float)far : -1);
    set_inset(program, s, part);
    opr_draw_quad();
    return OPR_OK;
}

opr_status opr_draw_texture(opr_gl *gl, const opr_surface *surface, opr_error *err)
{
    return draw_part(gl, OPR_PROGRAM_COMPOSITE, surface, opr_whole_viewport(surface), 0, err);
}

// Copying the buffer into a texture takes as long as the quad, so the quad reads it in place.
static bool reads_buffer(const opr_gl *gl)
{
    const size_t words = opr_buffer_bytes(&gl->exchange, OPR_BUFFER_PIXELS) / 4;
    return gl->exchange.buffers[OPR_BUFFER_PIXELS] &&
           words <= (size_t)gl->context.max_buffer_texels;
}

// Leaves a plane of the exchange on unit 0, and says at which row it starts there. The plane after
// the pictures is the volume's own depth.
static opr_status bind_plane(opr_gl *gl, int plane, int *first_row, opr_error *err)
{
    const opr_layout *layout = &gl->exchange.layout;
    const bool is_depth = plane == layout->planes,
               has_floats = layout->pixel_format == OPR_PIXEL_RGBA32F;
    if (reads_buffer(gl)) {
        opr_exchange_bind_texture(&gl->exchange, is_depth);
        *first_row = plane * layout->height * (is_depth && has_floats ? 4 : 1);
        return OPR_OK;
    }
    *first_row = 0;
    OPR_TRY(opr_texture_prepare(is_depth ? &gl->surface_depth : &gl->picture,
                                is_depth     ? GL_R32UI
                                : has_floats ? GL_RGBA32F
                                             : GL_RGBA8,
                                layout->width, layout->height, 0, err));
    glTexSubImage2D(
        GL_TEXTURE_2D, 0, 0, 0, layout->width, layout->height, is_depth ? GL_RED_INTEGER : GL_RGBA,
        is_depth     ? GL_UNSIGNED_INT
        : has_floats ? GL_FLOAT
                     : GL_UNSIGNED_BYTE,
        opr_exchange_bind(&gl->exchange, OPR_BUFFER_PIXELS, plane, GL_PIXEL_UNPACK_BUFFER));
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return OPR_OK;
}

static opr_status draw_plane(opr_gl *gl, opr_program which, int plane, opr_error *err)
{
    int first_row = 0;
    OPR_TRY(bind_plane(gl, plane, &first_row, err));
    return draw_part(gl, reads_buffer(gl) ? which + OPR_PROGRAM_FROM_BUFFER : which, &gl->surface,
                     gl->is_offscreen ? opr_whole_viewport(&gl->surface) : gl->footprint, first_row,
                     err);
}

// Each sample gets the picture of the extreme that its own depth is closer to. The quad is drawn
// twice, midway between the extremes, and the depth test sorts the samples. Unlike sample shading
// that needs nothing beyond OpenGL 3.3.
static opr_status blend_by_sample(opr_gl *gl, opr_error *err)
{
    opr_texture_bind(&gl->depth_samples);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_FALSE);
    for (int plane = 0; plane < 2; plane++) {
        glDepthFunc(plane == 0 ? GL_GEQUAL : GL_LESS);
        OPR_TRY(draw_plane(gl, OPR_PROGRAM_COMPOSITE + 1, plane, err));
    }
    return OPR_OK;
}

static opr_status write_surface_depth(opr_gl *gl, int plane, opr_error *err)
{
    const GLboolean as_color = gl->is_offscreen && gl->surface_is_color;
    if (gl->is_offscreen)
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->offscreen[1]);
    glColorMaski(0, as_color, as_color, as_color, as_color);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glDepthFunc(gl->is_offscreen ? GL_ALWAYS : gl->last.reversed_z ? GL_GREATER : GL_LESS);
    return draw_plane(gl, OPR_PROGRAM_SURFACE_DEPTH, plane, err);
}

// With GL_FRAMEBUFFER_SRGB, an sRGB attachment is blended in linear light and then encoded.
static void aim(opr_gl *gl)
{
    opr_guard *guard = &gl->guard;
    if (gl->is_linear && (gl->is_offscreen || opr_guard_host_has(guard, GL_FRAMEBUFFER_SRGB)))
        glEnable(GL_FRAMEBUFFER_SRGB);
    if (gl->is_offscreen) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->surface.framebuffer);
        opr_guard_use_viewport(guard, gl->surface.width, gl->surface.height);
        return;
    }
    opr_guard_use_host_target(guard);
    opr_guard_blend_over(guard);
    if (gl->params.use_stencil_test)
        opr_guard_use_host_stencil(guard);
    if (gl->params.use_color_mask)
        opr_guard_use_host_color_mask(guard);
}

opr_status opr_composite(opr_gl *gl, opr_error *err)
{
    const int stops = gl->exchange.layout.planes;
    opr_timers_mark(&gl->timers, OPR_BEFORE_COMPOSITE);
    aim(gl);
    OPR_TRY(stops > 1 ? blend_by_sample(gl, err) : draw_plane(gl, OPR_PROGRAM_COMPOSITE, 0, err));
    if (gl->params.write_depth)
        OPR_TRY(write_surface_depth(gl, stops, err));
    opr_timers_mark(&gl->timers, OPR_AFTER_COMPOSITE);
    return OPR_OK;
}
