// Finds out what the host is drawing into.
#ifndef OPR_GL_SURFACE_H
#define OPR_GL_SURFACE_H

#include "gl/context.h"

typedef struct opr_depth_format {
    const char *name;
    GLenum internal; // 0 where there is no depth
    int bits;
    bool is_float, has_stencil;
} opr_depth_format;

typedef struct opr_surface {
    GLuint framebuffer;
    int x, y, width, height; // the viewport
    int samples;
    const opr_depth_format *depth;
} opr_surface;

opr_status opr_surface_inspect(const opr_context *context, opr_surface *surface, opr_error *err);

static inline size_t opr_surface_pixels(const opr_surface *surface)
{
    return (size_t)surface->width * (size_t)surface->height;
}

#endif
