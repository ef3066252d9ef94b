// The two buffers that OpenGL and the marcher hand back and forth: depth in, pixels out.
#ifndef OPR_GL_EXCHANGE_H
#define OPR_GL_EXCHANGE_H

#include "gl/context.h"

enum { OPR_BUFFER_DEPTH, OPR_BUFFER_PIXELS, OPR_BUFFERS };

typedef struct opr_exchange {
    const struct opr_link *link;
    size_t bytes;                // of each buffer
    GLuint buffers[OPR_BUFFERS]; // 0 where the link uses client memory
    void *client[OPR_BUFFERS];   // NULL where it uses buffer objects
    void *handles[OPR_BUFFERS];  // the link's own
    void *mapped[OPR_BUFFERS];   // the marcher's view, from map() to unmap()
} opr_exchange;

// One way to share the buffers. A link that cannot work here fails with OPR_ERR_DEVICE.
typedef struct opr_link {
    opr_memory memory;
    opr_status (*allocate)(opr_exchange *exchange, opr_error *err);
    void (*release)(opr_exchange *exchange);
    opr_status (*map)(opr_exchange *exchange, opr_error *err);
    opr_status (*unmap)(opr_exchange *exchange, opr_error *err);
    // Copies between client memory and a mapped buffer, either way.
    opr_status (*copy)(void *to, const void *from, size_t bytes, opr_error *err);
} opr_link;

extern const opr_link opr_link_client; // plain memory
extern const opr_link opr_link_mapped; // pixel buffers, mapped by OpenGL for the CPU

// Allocates only when the link or the size differs from last time.
opr_status opr_exchange_prepare(opr_exchange *exchange, const opr_link *link, size_t bytes,
                                opr_error *err);
void opr_exchange_release(opr_exchange *exchange);

// Binds a buffer to `target`, and returns what to pass to OpenGL as its pixels.
static inline void *opr_exchange_bind(const opr_exchange *exchange, int buffer, GLenum target)
{
    glBindBuffer(target, exchange->buffers[buffer]);
    return exchange->client[buffer];
}

// Parts from which links are put together.
opr_status opr_exchange_create_buffer(opr_exchange *exchange, int buffer, GLenum usage,
                                      opr_error *err);
opr_status opr_exchange_map_client(opr_exchange *exchange, opr_error *err);
opr_status opr_exchange_unmap_client(opr_exchange *exchange, opr_error *err);
opr_status opr_exchange_copy_client(void *to, const void *from, size_t bytes, opr_error *err);

#endif
