#include "gl/interop.h"

#include "render/cuda_check.h"

#include <cuda_gl_interop.h>

opr_status opr_interop_find_device(int *ordinal, opr_error *err)
{
    unsigned count = 0;
    const cudaError_t result = cudaGLGetDevices(&count, ordinal, 1, cudaGLDeviceListAll);
    return opr_cuda_check(result == cudaSuccess && count == 0 ? cudaErrorNoDevice : result,
                          "find the context's GPU", err);
}

void opr_interop_use_device(int ordinal)
{
    opr_cuda_ignore(cudaSetDevice(ordinal));
}

static cudaGraphicsResource_t *resources_of(opr_exchange *exchange)
{
    return (cudaGraphicsResource_t *)exchange->handles;
}

static opr_status allocate_registered(opr_exchange *exchange, opr_error *err)
{
    static const unsigned flags[OPR_BUFFERS] = {cudaGraphicsRegisterFlagsNone,
                                                cudaGraphicsRegisterFlagsWriteDiscard};
    for (int i = 0; i < OPR_BUFFERS; i++) {
        OPR_TRY(opr_exchange_create_buffer(exchange, i, GL_DYNAMIC_COPY, err));
        cudaGraphicsResource_t resource = NULL;
        OPR_TRY(
            opr_cuda_check(cudaGraphicsGLRegisterBuffer(&resource, exchange->buffers[i], flags[i]),
                           "register a pixel buffer", err));
        exchange->handles[i] = resource;
    }
    return OPR_OK;
}

static void release_registered(opr_exchange *exchange)
{
    for (int i = 0; i < OPR_BUFFERS; i++)
        if (exchange->handles[i])
            opr_cuda_ignore(cudaGraphicsUnregisterResource(exchange->handles[i]));
}

static opr_status unmap_registered(opr_exchange *exchange, opr_error *err)
{
    return opr_cuda_check(cudaGraphicsUnmapResources(OPR_BUFFERS, resources_of(exchange), NULL),
                          "unmap the pixel buffers", err);
}

// Mapping is what waits for OpenGL, and it costs the same for one buffer as for two.
static opr_status map_registered(opr_exchange *exchange, opr_error *err)
{
    OPR_TRY(opr_cuda_check(cudaGraphicsMapResources(OPR_BUFFERS, resources_of(exchange), NULL),
                           "map the pixel buffers", err));
    cudaError_t result = cudaSuccess;
    for (int i = 0; i < OPR_BUFFERS && result == cudaSuccess; i++) {
        size_t bytes = 0;
        result = cudaGraphicsResourceGetMappedPointer(&exchange->mapped[i], &bytes,
                                                      exchange->handles[i]);
        if (result == cudaSuccess && bytes < exchange->bytes)
            result = cudaErrorMapBufferObjectFailed;
    }
    if (result != cudaSuccess)
        unmap_registered(exchange, NULL);
    return opr_cuda_check(result, "address the pixel buffers", err);
}

static opr_status copy_device(void *to, const void *from, size_t bytes, opr_error *err)
{
    return opr_cuda_check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy depth", err);
}

const opr_link opr_link_registered = {
    .memory = OPR_MEMORY_DEVICE,
    .allocate = allocate_registered,
    .release = release_registered,
    .map = map_registered,
    .unmap = unmap_registered,
    .copy = copy_device,
};

static opr_status allocate_pinned(opr_exchange *exchange, opr_error *err)
{
    for (int i = 0; i < OPR_BUFFERS; i++) {
        const cudaError_t result = cudaMallocHost(&exchange->client[i], exchange->bytes);
        if (result != cudaSuccess) {
            opr_cuda_ignore(result);
            exchange->client[i] = NULL;
            return opr_fail_memory(err, exchange->bytes, "the picture");
        }
    }
    return OPR_OK;
}

static void release_pinned(opr_exchange *exchange)
{
    for (int i = 0; i < OPR_BUFFERS; i++)
        opr_cuda_ignore(cudaFreeHost(exchange->client[i]));
}

const opr_link opr_link_pinned = {
    .allocate = allocate_pinned,
    .release = release_pinned,
    .map = opr_exchange_map_client,
    .unmap = opr_exchange_unmap_client,
    .copy = opr_exchange_copy_client,
};
