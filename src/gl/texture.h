// The library's own textures, and what it needs to know of the host's.
#ifndef OPR_GL_TEXTURE_H
#define OPR_GL_TEXTURE_H

#include "gl/context.h"

// A 2D texture that is made anew whenever it is asked for in another size or format.
typedef struct opr_texture {
    GLuint name;
    GLuint framebuffer;
    GLenum format;
    int width, height, samples;
} opr_texture;

bool opr_texture_is(const opr_texture *texture, GLenum format, int width, int height, int samples);

// Leaves it bound. No unpack buffer may be bound.
opr_status opr_texture_prepare(opr_texture *texture, GLenum format, int width, int height,
                               int samples, opr_error *err);
void opr_texture_bind(const opr_texture *texture);

// Binds a framebuffer that has the texture as its only attachment.
void opr_texture_bind_framebuffer(opr_texture *texture, GLenum target);
void opr_texture_release(opr_texture *texture);

typedef struct opr_host_texture {
    GLint width, height, red_bits, depth_bits, stencil_bits;
} opr_host_texture;

// `what` names the argument that gave it.
opr_status opr_texture_inspect(GLuint name, const char *what, opr_host_texture *out,
                               opr_error *err);
opr_status opr_texture_check_size(const opr_host_texture *texture, const char *what, int width,
                                  int height, opr_error *err);

#endif
