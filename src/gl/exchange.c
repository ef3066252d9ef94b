#include "gl/exchange.h"

#include <stdlib.h>

opr_status opr_exchange_prepare(opr_exchange *exchange, const opr_link *link, size_t bytes,
                                opr_error *err)
{
    if (exchange->link == link && exchange->bytes == bytes)
        return OPR_OK;
    opr_exchange_release(exchange);
    exchange->link = link;
    exchange->bytes = bytes;
    const opr_status status = link->allocate(exchange, err);
    if (status != OPR_OK)
        opr_exchange_release(exchange);
    return status;
}

void opr_exchange_release(opr_exchange *exchange)
{
    if (exchange->link && exchange->link->release)
        exchange->link->release(exchange);
    glDeleteBuffers(OPR_BUFFERS, exchange->buffers);
    *exchange = (opr_exchange){0};
}

opr_status opr_exchange_create_buffer(opr_exchange *exchange, int buffer, GLenum usage,
                                      opr_error *err)
{
    glGenBuffers(1, &exchange->buffers[buffer]);
    opr_exchange_bind(exchange, buffer, GL_PIXEL_PACK_BUFFER);
    glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)exchange->bytes, NULL, usage);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return opr_gl_check("allocate a pixel buffer", err);
}

static opr_status allocate_client(opr_exchange *exchange, opr_error *err)
{
    for (int i = 0; i < OPR_BUFFERS; i++) {
        exchange->client[i] = calloc(1, exchange->bytes);
        if (!exchange->client[i])
            return opr_fail_memory(err, exchange->bytes, "the picture");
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

opr_status opr_exchange_copy_client(void *to, const void *from, size_t bytes, opr_error *err)
{
    (void)err;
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
        opr_exchange_bind(exchange, i, GL_PIXEL_PACK_BUFFER);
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
        opr_exchange_bind(exchange, i, GL_PIXEL_PACK_BUFFER);
        exchange->mapped[i] =
            glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)exchange->bytes, access[i]);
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
