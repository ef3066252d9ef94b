#include "gl/program.h"

extern const char opr_shader_quad_vert[], opr_shader_extremes_glsl[];

static opr_status attach_shader(GLuint program, GLenum stage, const char *defines,
                                const char *source, opr_error *err)
{
    const char *version = stage == GL_COMPUTE_SHADER ? "#version 430\n" : "#version 330\n";
    const GLuint shader = glCreateShader(stage);
    const char *shared = stage == GL_VERTEX_SHADER ? "" : opr_shader_extremes_glsl;
    glShaderSource(shader, 4, (const char *const[]){version, defines, shared, source}, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[800] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled ? OPR_OK : OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL rejects a shader: %s", log);
}

static opr_status build_program(GLuint *out, GLenum stage, const char *defines, const char *source,
                                opr_error *err)
{
    if (*out)
        return OPR_OK;
    const GLuint program = glCreateProgram();
    opr_status status = attach_shader(program, stage, defines, source, err);
    if (status == OPR_OK && stage == GL_FRAGMENT_SHADER)
        status = attach_shader(program, GL_VERTEX_SHADER, "", opr_shader_quad_vert, err);
    if (status == OPR_OK) {
        GLint linked = 0;
        char log[800] = "";
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        if (!linked)
            status = OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL cannot link a shader: %s", log);
    }
    if (status == OPR_OK)
        *out = program;
    else
        glDeleteProgram(program);
    return status;
}

opr_status opr_quad_program(GLuint *program, const char *defines, const char *fragment,
                            opr_error *err)
{
    return build_program(program, GL_FRAGMENT_SHADER, defines, fragment, err);
}

opr_status opr_compute_program(GLuint *program, const char *defines, const char *source,
                               opr_error *err)
{
    return build_program(program, GL_COMPUTE_SHADER, defines, source, err);
}

void opr_use_program(GLuint program, int samples)
{
    glUseProgram(program);
    if (samples) {
        glUniform1i(glGetUniformLocation(program, "depth_samples"), OPR_MULTISAMPLE_UNIT);
        glUniform1i(glGetUniformLocation(program, "sample_count"), samples);
    }
}

void opr_dispatch(int width, int height)
{
    enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 8 }; // as in the shaders
    glDispatchCompute((GLuint)(width + GROUP_WIDTH - 1) / GROUP_WIDTH,
                      (GLuint)(height + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1);
}

void opr_draw_quad(void)
{
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}
