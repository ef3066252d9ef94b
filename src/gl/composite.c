// The way back: the marcher's pixels go into a texture and over the frame on a quad.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_composite_frag[];

opr_status opr_composite(opr_gl *gl, int downscale, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    const int width = (s->width + downscale - 1) / downscale;
    const int height = (s->height + downscale - 1) / downscale;
    OPR_TRY(opr_quad_program(&gl->composite_program, "", opr_shader_composite_frag, err));
    OPR_TRY(opr_texture_prepare(&gl->picture, GL_RGBA8, s->width, s->height, err));

    opr_timers_mark(&gl->timers, OPR_BEFORE_COMPOSITE);
    const void *from = opr_exchange_bind(&gl->exchange, OPR_BUFFER_PIXELS, GL_PIXEL_UNPACK_BUFFER);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, from);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    const GLint filter = downscale > 1 ? GL_LINEAR : GL_NEAREST;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);

    const GLuint program = gl->composite_program;
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "viewport_origin"), (float)s->x, (float)s->y);
    glUniform2f(glGetUniformLocation(program, "filled"), (float)width, (float)height);
    glUniform1f(glGetUniformLocation(program, "texels_per_pixel"), 1 / (float)downscale);
    opr_guard_use_host_target(&gl->guard);
    opr_guard_blend_over(&gl->guard);
    opr_draw_quad();
    opr_timers_mark(&gl->timers, OPR_AFTER_COMPOSITE);
    return OPR_OK;
}
