// Filtering a colour image that is registered with CUDA.
#include "gl/interop/interop.h"
#include "render/backend/cuda_check.h"

#include <cuda_gl_interop.h>

static size_t row_bytes(const opr_registered_image *image)
{
    return (size_t)image->width * (image->format == OPR_PIXEL_RGBA32F ? 16 : 4);
}

opr_status opr_interop_register(opr_registered_image *image, GLenum target, GLuint name,
                                opr_error *err)
{
    cudaGraphicsResource_t resource = NULL;
    void *scratch = NULL;
    const size_t bytes = 2 * row_bytes(image) * (size_t)image->height;
    OPR_TRY(opr_cuda_check_memory(cudaMalloc(&scratch, bytes), bytes, "filtering", err));
    const opr_status status = opr_cuda_check(
        cudaGraphicsGLRegisterImage(&resource, name, target, cudaGraphicsRegisterFlagsNone),
        "register an image", err);
    if (status != OPR_OK) {
        opr_cuda_ignore(cudaFree(scratch));
        return status;
    }
    image->resource = resource;
    image->scratch = scratch;
    return OPR_OK;
}

void opr_interop_unregister(opr_registered_image *image)
{
    if (!image->resource)
        return;
    opr_cuda_ignore(cudaGraphicsUnregisterResource(image->resource));
    opr_cuda_ignore(cudaFree(image->scratch));
    image->resource = image->scratch = NULL;
}

static opr_status filter_mapped(const opr_registered_image *image, opr_renderer *renderer,
                                const opr_filter *filter, bool top_row_first, opr_error *err)
{
    const size_t row = row_bytes(image), rows = (size_t)image->height;
    char *before = image->scratch, *after = before + row * rows;
    cudaArray_t array = NULL;
    cudaError_t result = cudaGraphicsSubResourceGetMappedArray(&array, image->resource, 0, 0);
    if (result == cudaSuccess)
        result = cudaMemcpy2DFromArrayAsync(before, row, array, 0, 0, row, rows,
                                            cudaMemcpyDeviceToDevice, NULL);
    OPR_TRY(opr_cuda_check(result, "read an image", err));
    OPR_TRY(opr_filter_apply(
        renderer, filter, before,
        opr_target(.width = image->width, .height = image->height, .pixel_format = image->format,
                   .pixels = after, .memory = OPR_MEMORY_DEVICE, .top_row_first = top_row_first),
        err));
    return opr_cuda_check(cudaMemcpy2DToArrayAsync(array, 0, 0, after, row, row, rows,
                                                   cudaMemcpyDeviceToDevice, NULL),
                          "write an image", err);
}

opr_status opr_interop_filter(opr_registered_image *image, opr_renderer *renderer,
                              const opr_filter *filter, bool top_row_first, opr_error *err)
{
    cudaGraphicsResource_t resource = image->resource;
    OPR_TRY(opr_cuda_check(cudaGraphicsMapResources(1, &resource, NULL), "map an image", err));
    const opr_status status = filter_mapped(image, renderer, filter, top_row_first, err);
    opr_cuda_ignore(cudaGraphicsUnmapResources(1, &resource, NULL));
    return status;
}
