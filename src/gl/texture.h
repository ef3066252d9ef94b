// The library's own textures.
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

#endif
