// The program's own shaders.
#ifndef SESSION_SHADER_H
#define SESSION_SHADER_H

#include "session/opengl.h"

// `defines` goes between the version line and each source.
opr_status shader_build(const char *defines, const char *vertex, const char *fragment, GLuint *out,
                        opr_error *err);

// Declares attribute `index` as `count` floats, `offset` bytes into each vertex.
void shader_attribute(GLuint index, int count, size_t stride, size_t offset);

#endif
