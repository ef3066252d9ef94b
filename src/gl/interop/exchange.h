// The two buffers that OpenGL and the marcher hand back and forth: depth in, pixels out.
//
// Each is a stack of planes: one, or under multisampling two, for the least and the greatest
// sample. The host's layers and shadow map follow the planes of depth, and the volume's own depth
// follows those of pixels.
#ifndef OPR_GL_INTEROP_EXCHANGE_H
#define OPR_GL_INTEROP_EXCHANGE_H

#include "gl/texture.h"

#include <opalray/render.h>

enum { OPR_BUFFER_DEPTH, OPR_BUFFER_PIXELS, OPR_BUFFERS };

typedef struct opr_layout {
    const struct opr_link *link;
    int width, height;
    int planes;
    opr_pixel_format pixel_format;
    bool has_surface_depth;
    size_t layer_bytes;
    // Reading depth into a buffer makes NVIDIA's driver move it to host memory, so such modes do
    // not share buffers with the others.
    bool read_directly;
} opr_layout;

typedef struct opr_exchange {
    opr_layout layout;
    GLuint buffers[OPR_BUFFERS]; // 0 where the link uses client memory
    void *client[OPR_BUFFERS];   // NULL where it uses buffer objects
    GLuint views[2];   // of the pixel buffer, as colours and as words; made when first bound
    opr_texture image; // takes the place of the depth buffer, if the link has one
    void *state;       // the link's own
    void *stream;      // CUDA's
    bool is_orphan;    // its context is not current, so OpenGL must be left alone
    void *mapped[OPR_BUFFERS]; // the marcher's view, from map() to unmap()
} opr_exchange;

// One way to share the buffers. A link that cannot work here fails with OPR_ERR_DEVICE.
typedef struct opr_link {
    opr_memory memory;
    size_t state_size;
    opr_status (*allocate)(opr_exchange *exchange, opr_error *err);
    void (*release)(opr_exchange *exchange);
    opr_status (*map)(opr_exchange *exchange, opr_error *err);
    opr_status (*unmap)(opr_exchange *exchange, opr_error *err);
    // Copies between client memory and a mapped buffer, either way.
    opr_status (*copy)(const opr_exchange *exchange, void *to, const void *from, size_t bytes,
                       opr_error *err);
} opr_link;

extern const opr_link opr_link_client; // plain memory
extern const opr_link opr_link_mapped; // pixel buffers, mapped by OpenGL for the CPU

// Allocates only when the layout differs from last time.
opr_status opr_exchange_prepare(opr_exchange *exchange, const opr_layout *layout, opr_error *err);
void opr_exchange_release(opr_exchange *exchange);

// Ends the marcher's turn, and passes on its `status` unless that is success.
opr_status opr_exchange_unmap(opr_exchange *exchange, opr_status status, opr_error *err);

static inline size_t opr_plane_bytes(const opr_exchange *exchange, int buffer)
{
    const opr_layout *layout = &exchange->layout;
    const bool has_floats =
        buffer == OPR_BUFFER_PIXELS && layout->pixel_format == OPR_PIXEL_RGBA32F;
    return (size_t)layout->width * (size_t)layout->height * (has_floats ? 16 : 4);
}

static inline size_t opr_buffer_bytes(const opr_exchange *exchange, int buffer)
{
    const opr_layout *layout = &exchange->layout;
    const size_t surface = layout->has_surface_depth * opr_plane_bytes(exchange, OPR_BUFFER_DEPTH);
    return opr_plane_bytes(exchange, buffer) * (size_t)layout->planes +
           (buffer == OPR_BUFFER_DEPTH ? layout->layer_bytes : surface);
}

static inline void *opr_mapped_plane(const opr_exchange *exchange, int buffer, int plane)
{
    return (char *)exchange->mapped[buffer] + opr_plane_bytes(exchange, buffer) * (size_t)plane;
}

// Binds a buffer to `target`, and returns what to pass to OpenGL as the pixels of a plane.
static inline void *opr_exchange_bind(const opr_exchange *exchange, int buffer, int plane,
                                      GLenum target)
{
    glBindBuffer(target, exchange->buffers[buffer]);
    return (void *)((uintptr_t)exchange->client[buffer] +
                    opr_plane_bytes(exchange, buffer) * (size_t)plane);
}

// Binds the pixel buffer object as a buffer texture, of its pixels or of 32-bit words.
void opr_exchange_bind_texture(opr_exchange *exchange, bool as_words);

// Parts from which links are put together.
opr_status opr_exchange_create_buffer(opr_exchange *exchange, int buffer, GLenum usage,
                                      opr_error *err);
opr_status opr_exchange_map_client(opr_exchange *exchange, opr_error *err);
opr_status opr_exchange_unmap_client(opr_exchange *exchange, opr_error *err);
opr_status opr_exchange_copy_client(const opr_exchange *exchange, void *to, const void *from,
                                    size_t bytes, opr_error *err);

#endif
