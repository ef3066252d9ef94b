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

static int downscaled(int pixels, int downscale)
{
    return (pixels + downscale - 1) / downscale;
}

static void set_inset(GLuint program, const opr_surface *s, opr_rectangle part)
{
    const float across = 2 / (float)s->width, up = 2 / (float)s->height;
    const float below = (float)part.y * up, above = (float)(s->height - part.y - part.height) * up;
    glUniform4f(glGetUniformLocation(program, "inset"), (float)part.x * across,
                s->top_row_first ? above : below, (float)(s->width - part.x - part.width) * across,
                s->top_row_first ? below : above);
}

// Draws part of one plane of the texture on unit 0.
static opr_status draw_part(opr_gl *gl, opr_program which, const opr_surface *s, opr_rectangle part,
                            int downscale, int plane, opr_error *err)
{
    OPR_TRY(opr_quad_program(&gl->programs[which], defines[which], opr_shader_composite_frag, err));
    const GLuint program = gl->programs[which];
    opr_use_program(program, s->samples);
    glUniform2f(glGetUniformLocation(program, "viewport_origin"), (float)s->x, (float)s->y);
    glUniform2f(glGetUniformLocation(program, "filled"), (float)downscaled(s->width, downscale),
                (float)downscaled(s->height, downscale));
    glUniform1f(glGetUniformLocation(program, "texels_per_pixel"), 1 / (float)downscale);
    glUniform1f(glGetUniformLocation(program, "first_row"), (float)(plane * s->height));
    set_inset(program, s, part);
    opr_draw_quad();
    return OPR_OK;
}

opr_status opr_draw_texture(opr_gl *gl, const opr_surface *surface, opr_error *err)
{
    return draw_part(gl, OPR_PROGRAM_COMPOSITE, surface, opr_whole_viewport(surface), 1, 0, err);
}

// Copying the buffer into a texture takes as long as the quad, so the quad reads it in place unless
// it must be filtered.
static bool reads_buffer(const opr_gl *gl)
{
    const size_t texels = opr_buffer_bytes(&gl->exchange, OPR_BUFFER_PIXELS) / 4;
    return gl->exchange.buffers[OPR_BUFFER_PIXELS] && gl->params.downscale == 1 &&
           texels <= (size_t)gl->context.max_buffer_texels;
}

static opr_status draw_plane(opr_gl *gl, opr_program which, int plane, opr_error *err)
{
    return draw_part(gl, reads_buffer(gl) ? which + OPR_PROGRAM_FROM_BUFFER : which, &gl->surface,
                     gl->footprint, gl->params.downscale, plane, err);
}

static opr_status upload_planes(opr_gl *gl, opr_error *err)
{
    const opr_layout *layout = &gl->exchange.layout;
    const int n = gl->params.downscale;
    OPR_TRY(opr_texture_prepare(&gl->picture, GL_RGBA8, layout->width,
                                layout->height * layout->planes[OPR_BUFFER_PIXELS], 0, err));
    for (int plane = 0; plane < layout->planes[OPR_BUFFER_PIXELS]; plane++)
        glTexSubImage2D(
            GL_TEXTURE_2D, 0, 0, plane * layout->height, downscaled(layout->width, n),
            downscaled(layout->height, n), GL_RGBA, GL_UNSIGNED_BYTE,
            opr_exchange_bind(&gl->exchange, OPR_BUFFER_PIXELS, plane, GL_PIXEL_UNPACK_BUFFER));
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, n > 1 ? GL_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, n > 1 ? GL_LINEAR : GL_NEAREST);
    return OPR_OK;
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
    glColorMaski(0, GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glDepthFunc(gl->last.reversed_z ? GL_GREATER : GL_LESS);
    return draw_plane(gl, OPR_PROGRAM_SURFACE_DEPTH, plane, err);
}

opr_status opr_composite(opr_gl *gl, opr_error *err)
{
    const int stops = gl->exchange.layout.planes[OPR_BUFFER_DEPTH];
    opr_timers_mark(&gl->timers, OPR_BEFORE_COMPOSITE);
    if (reads_buffer(gl))
        opr_exchange_bind_texture(&gl->exchange);
    else
        OPR_TRY(upload_planes(gl, err));
    opr_guard_use_host_target(&gl->guard);
    opr_guard_blend_over(&gl->guard);
    OPR_TRY(stops > 1 ? blend_by_sample(gl, err) : draw_plane(gl, OPR_PROGRAM_COMPOSITE, 0, err));
    if (gl->params.write_depth)
        OPR_TRY(write_surface_depth(gl, stops, err));
    opr_timers_mark(&gl->timers, OPR_AFTER_COMPOSITE);
    return OPR_OK;
}
