// Finds out what the host is drawing into.
#ifndef OPR_GL_SURFACE_H
#define OPR_GL_SURFACE_H

#include "core/footprint.h"
#include "gl/texture.h"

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
    GLuint depth_texture; // the attachment, if a shader can read it as it is; otherwise 0

    // The first draw buffer, which may be GL_NONE. A deep one has more than eight bits a channel.
    GLenum color_buffer;
    bool is_deep, is_float, is_srgb;

    double depth_range[2];
    bool clip_zero_to_one, top_row_first;
} opr_surface;

static inline opr_rectangle opr_whole_viewport(const opr_surface *surface)
{
    return (opr_rectangle){0, 0, surface->width, surface->height};
}

opr_status opr_surface_inspect(const opr_context *context, opr_surface *surface, opr_error *err);

// Fills in what is known of its first draw buffer. It must be bound for drawing.
void opr_surface_find_color(opr_surface *surface);

// Copies part of the viewport to a texture of the viewport's size, and leaves the surface bound for
// reading.
void opr_surface_blit(const opr_surface *surface, opr_rectangle part, opr_texture *to,
                      GLbitfield buffers);

static inline size_t opr_surface_pixels(const opr_surface *surface)
{
    return (size_t)surface->width * (size_t)surface->height;
}

#endif
