#include "gl/interop/exchange.h"

#include <stdlib.h>

static bool same_layout(const opr_layout *a, const opr_layout *b)
{
    return a->link == b->link && a->width == b->width && a->height == b->height &&
           a->planes == b->planes && a->pixel_format == b->pixel_format &&
           a->has_surface_depth == b->has_surface_depth && a->layer_bytes == b->layer_bytes &&
           a->read_directly == b->read_directly;
}

opr_status opr_exchange_prepare(opr_exchange *exchange, const opr_layout *layout, opr_error *err)
{
    if (same_layout(&exchange->layout, layout))
        return OPR_OK;
    opr_exchange_release(exchange);
    const opr_link *link = layout->link;
    exchange->state = link->state_size ? calloc(1, link->state_size) : NULL;
    if (link->state_size && !exchange->state)
        return opr_fail_memory(err, link->state_size, "the picture");
    exchange->layout = *layout;
    const opr_status status = link->allocate(exchange, err);
    if (status != OPR_OK)
        opr_exchange_release(exchange);
    return status;
}

void opr_exchange_release(opr_exchange *exchange)
{
    const opr_link *link = exchange->layout.link;
    if (!exchange->is_orphan)
        glDeleteTextures(OPR_COUNT(exchange->views), exchange->views);
    if (link && link->release)
        link->release(exchange);
    if (!exchange->is_orphan) {
        glDeleteBuffers(OPR_BUFFERS, exchange->buffers);
        opr_texture_release(&exchange->image);
    }
    free(exchange->state);
    *exchange = (opr_exchange){0};
}

opr_status opr_exchange_unmap(opr_exchange *exchange, opr_status status, opr_error *err)
{
    const opr_status own = exchange->layout.link->unmap(exchange, status == OPR_OK ? err : NULL);
    return status == OPR_OK ? own : status;
}

void opr_exchange_bind_texture(opr_exchange *exchange, bool as_words)
{
    GLuint *view = &exchange->views[as_words];
    const bool is_new = !*view, has_floats = exchange->layout.pixel_format == OPR_PIXEL_RGBA32F;
    if (is_new)
        glGenTextures(1, view);
    glBindTexture(GL_TEXTURE_BUFFER, *view);
    if (is_new)
        glTexBuffer(GL_TEXTURE_BUFFER,
                    as_words     ? GL_R32UI
                    : has_floats ? GL_RGBA32F
                                 : GL_RGBA8,
                    exchange->buffers[OPR_BUFFER_PIXELS]);
}

opr_status opr_exchange_create_buffer(opr_exchange *exchange, int buffer, GLenum usage,
                                      opr_error *err)
{
    glGenBuffers(1, &exchange->buffers[buffer]);
    opr_exchange_bind(exchange, buffer, 0, GL_PIXEL_PACK_BUFFER);
    glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)opr_buffer_bytes(exchange, buffer), NULL, usage);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return opr_gl_check("allocate a pixel buffer", err);
}

static opr_status allocate_client(opr_exchange *exchange, opr_error *err)
{
    for (int i = 0; i < OPR_BUFFERS; i++) {
        exchange->client[i] = calloc(1, opr_buffer_bytes(exchange, i));
        if (!exchange->client[i])
            return opr_fail_memory(err, opr_buffer_bytes(exchange, i), "the picture");
    }
    return OPR_OK;
}

static void release_client(opr_exchange *exchange)
{
    for (int i = 0; i < OPR_BUFFERS; i++)
        free(exchange->client[i]);
}

opr_status opr_exchange_map_client(opr_exchange *exchange, opr_error *err)
{
    (void)err;
    memcpy(exchange->mapped, exchange->client, sizeof exchange->mapped);
    return OPR_OK;
}

opr_status opr_exchange_unmap_client(opr_exchange *exchange, opr_error *err)
{
    (void)exchange;
    (void)err;
    return OPR_OK;
}

opr_status opr_exchange_copy_client(const opr_exchange *exchange, void *to, const void *from,
                                    size_t bytes, opr_error *err)
{
    (void)exchange, (void)err;
    memcpy(to, from, bytes);
    return OPR_OK;
}

const opr_link opr_link_client = {
    .allocate = allocate_client,
    .release = release_client,
    .map = opr_exchange_map_client,
    .unmap = opr_exchange_unmap_client,
    .copy = opr_exchange_copy_client,
};

static opr_status allocate_mapped(opr_exchange *exchange, opr_error *err)
{
    OPR_TRY(opr_exchange_create_buffer(exchange, OPR_BUFFER_DEPTH, GL_STREAM_READ, err));
    return opr_exchange_create_buffer(exchange, OPR_BUFFER_PIXELS, GL_STREAM_DRAW, err);
}

static opr_status unmap_mapped(opr_exchange *exchange, opr_error *err)
{
    for (int i = 0; i < OPR_BUFFERS; i++) {
        opr_exchange_bind(exchange, i, 0, GL_PIXEL_PACK_BUFFER);
        if (exchange->mapped[i])
            glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
        exchange->mapped[i] = NULL;
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return opr_gl_check("map a pixel buffer", err);
}

static opr_status map_mapped(opr_exchange *exchange, opr_error *err)
{
    static const GLbitfield access[OPR_BUFFERS] = {GL_MAP_READ_BIT | GL_MAP_WRITE_BIT,
                                                   GL_MAP_WRITE_BIT};
    for (int i = 0; i < OPR_BUFFERS; i++) {
        opr_exchange_bind(exchange, i, 0, GL_PIXEL_PACK_BUFFER);
        exchange->mapped[i] = glMapBufferRange(
            GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)opr_buffer_bytes(exchange, i), access[i]);
        if (!exchange->mapped[i]) {
            unmap_mapped(exchange, NULL);
            return OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL could not map a pixel buffer");
        }
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return OPR_OK;
}

const opr_link opr_link_mapped = {
    .allocate = allocate_mapped,
    .map = map_mapped,
    .unmap = unmap_mapped,
    .copy = opr_exchange_copy_client,
};
