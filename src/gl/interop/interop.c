#include "gl/interop/interop.h"

#include "render/backend/cuda_check.h"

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

opr_status opr_interop_copy(const opr_exchange *exchange, void *to, const void *from, size_t bytes,
                            opr_error *err)
{
    cudaError_t result = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exchange->stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(exchange->stream);
    return opr_cuda_check(result, "copy depth", err);
}

// The two buffers, and then the image if there is one.
typedef struct registration {
    cudaGraphicsResource_t resources[OPR_BUFFERS + 1];
    int count;
} registration;

static opr_status allocate_registered(opr_exchange *exchange, opr_error *err)
{
    static const unsigned flags[OPR_BUFFERS] = {cudaGraphicsRegisterFlagsNone,
                                                cudaGraphicsRegisterFlagsWriteDiscard};
    registration *r = exchange->state;
    for (int i = 0; i < OPR_BUFFERS; i++, r->count++) {
        OPR_TRY(opr_exchange_create_buffer(exchange, i, GL_DYNAMIC_COPY, err));
        OPR_TRY(opr_cuda_check(
            cudaGraphicsGLRegisterBuffer(&r->resources[i], exchange->buffers[i], flags[i]),
            "register a pixel buffer", err));
    }
    return OPR_OK;
}

static void release_registered(opr_exchange *exchange)
{
    const registration *r = exchange->state;
    for (int i = 0; i < r->count; i++)
        opr_cuda_ignore(cudaGraphicsUnregisterResource(r->resources[i]));
}

static opr_status unmap_registered(opr_exchange *exchange, opr_error *err)
{
    registration *r = exchange->state;
    return opr_cuda_check(cudaGraphicsUnmapResources(r->count, r->resources, exchange->stream),
                          "unmap the pixel buffers", err);
}

// The marcher reads plain memory, so that one kernel serves every mode.
static cudaError_t flatten_image(const opr_exchange *exchange, cudaGraphicsResource_t image)
{
    const size_t row = (size_t)exchange->image.width * 4;
    cudaArray_t array = NULL;
    const cudaError_t result = cudaGraphicsSubResourceGetMappedArray(&array, image, 0, 0);
    if (result != cudaSuccess)
        return result;
    return cudaMemcpy2DFromArrayAsync(exchange->mapped[OPR_BUFFER_DEPTH], row, array, 0, 0, row,
                                      (size_t)exchange->image.height, cudaMemcpyDeviceToDevice,
                                      exchange->stream);
}

// Mapping is what waits for OpenGL, and it costs the same for one resource as for three.
static opr_status map_registered(opr_exchange *exchange, opr_error *err)
{
    registration *r = exchange->state;
    OPR_TRY(opr_cuda_check(cudaGraphicsMapResources(r->count, r->resources, exchange->stream),
                           "map the pixel buffers", err));
    cudaError_t result = cudaSuccess;
    for (int i = 0; i < OPR_BUFFERS && result == cudaSuccess; i++) {
        size_t bytes = 0;
        result =
            cudaGraphicsResourceGetMappedPointer(&exchange->mapped[i], &bytes, r->resources[i]);
        if (result == cudaSuccess && bytes < opr_buffer_bytes(exchange, i))
            result = cudaErrorMapBufferObjectFailed;
    }
    if (result == cudaSuccess && exchange->image.name)
        result = flatten_image(exchange, r->resources[OPR_BUFFERS]);
    if (result != cudaSuccess)
        unmap_registered(exchange, NULL);
    return opr_cuda_check(result, "address the pixel buffers", err);
}

static const opr_link registered = {
    .memory = OPR_MEMORY_DEVICE,
    .state_size = sizeof(registration),
    .allocate = allocate_registered,
    .release = release_registered,
    .map = map_registered,
    .unmap = unmap_registered,
    .copy = opr_interop_copy,
};

static opr_status allocate_with_image(opr_exchange *exchange, opr_error *err)
{
    const opr_layout *layout = &exchange->layout;
    registration *r = exchange->state;
    OPR_TRY(allocate_registered(exchange, err));
    OPR_TRY(opr_texture_prepare(&exchange->image, GL_R32F, layout->width,
                                layout->height * layout->planes, 0, err));
    OPR_TRY(opr_cuda_check(cudaGraphicsGLRegisterImage(&r->resources[OPR_BUFFERS],
                                                       exchange->image.name, GL_TEXTURE_2D,
                                                       cudaGraphicsRegisterFlagsReadOnly),
                           "register an image", err));
    r->count++;
    return OPR_OK;
}

static const opr_link with_image = {
    .memory = OPR_MEMORY_DEVICE,
    .state_size = sizeof(registration),
    .allocate = allocate_with_image,
    .release = release_registered,
    .map = map_registered,
    .unmap = unmap_registered,
    .copy = opr_interop_copy,
};

static opr_status allocate_pinned(opr_exchange *exchange, opr_error *err)
{
    for (int i = 0; i < OPR_BUFFERS; i++) {
        const cudaError_t result =
            cudaMallocHost(&exchange->client[i], opr_buffer_bytes(exchange, i));
        if (result != cudaSuccess) {
            opr_cuda_ignore(result);
            exchange->client[i] = NULL;
            return opr_fail_memory(err, opr_buffer_bytes(exchange, i), "the picture");
        }
    }
    return OPR_OK;
}

static void release_pinned(opr_exchange *exchange)
{
    for (int i = 0; i < OPR_BUFFERS; i++)
        opr_cuda_ignore(cudaFreeHost(exchange->client[i]));
}

// Client memory that CUDA copies quickly.
static const opr_link pinned = {
    .allocate = allocate_pinned,
    .release = release_pinned,
    .map = opr_exchange_map_client,
    .unmap = opr_exchange_unmap_client,
    .copy = opr_exchange_copy_client,
};

const opr_links opr_cuda_links = {&registered, &pinned, &opr_link_shared, &with_image};
