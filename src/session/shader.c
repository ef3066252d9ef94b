#include "session/shader.h"

#include "base/common.h"

static void attach(GLuint program, GLenum stage, const char *defines, const char *source)
{
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *const[]){"#version 330\n", defines, source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

opr_status shader_build(const char *defines, const char *vertex, const char *fragment, GLuint *out,
                        opr_error *err)
{
    *out = glCreateProgram();
    attach(*out, GL_VERTEX_SHADER, defines, vertex);
    attach(*out, GL_FRAGMENT_SHADER, defines, fragment);
    glLinkProgram(*out);
    GLint linked = 0;
    char log[800] = "";
    glGetProgramiv(*out, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(*out, sizeof log, NULL, log);
    return linked ? OPR_OK : OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL rejects a shader: %s", log);
}

void shader_attribute(GLuint index, int count, size_t stride, size_t offset)
{
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, count, GL_FLOAT, GL_FALSE, (GLsizei)stride, (const void *)offset);
}
