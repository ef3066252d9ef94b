// The library's shader programs.
#ifndef OPR_GL_PROGRAM_H
#define OPR_GL_PROGRAM_H

#include "gl/context.h"

// These do nothing if `*program` exists. `defines` goes between the version line and the source.
opr_status opr_quad_program(GLuint *program, const char *defines, const char *fragment,
                            opr_error *err);
opr_status opr_compute_program(GLuint *program, const char *defines, const char *source,
                               opr_error *err);

// `samples` is that of the multisampled depth texture, if the program reads it.
void opr_use_program(GLuint program, int samples);

// Covers the viewport, with a program from opr_quad_program().
void opr_draw_quad(void);

// Runs a program from opr_compute_program() for each pixel of a picture.
void opr_dispatch(int width, int height);

#endif
