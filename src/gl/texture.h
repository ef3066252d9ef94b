// The library's own textures.
#ifndef OPR_GL_TEXTURE_H
#define OPR_GL_TEXTURE_H

#include "gl/context.h"

// A 2D texture that is made anew whenever it is asked for in another size or format.
typedef struct opr_texture {
    GLuint name;
    GLuint framebuffer;
    GLenum format;
    int width, height;
} opr_texture;

// Leaves it bound to the active unit. No unpack buffer may be bound.
opr_status opr_texture_prepare(opr_texture *texture, GLenum format, int width, int height,
                               opr_error *err);
// Binds a framebuffer that has the texture as its only attachment.
void opr_texture_bind_framebuffer(opr_texture *texture, GLenum target);
void opr_texture_release(opr_texture *texture);

#endif
