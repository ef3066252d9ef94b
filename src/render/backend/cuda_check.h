// Turns CUDA's errors into ours, and clears them so that none is left pending.
#ifndef OPR_RENDER_BACKEND_CUDA_CHECK_H
#define OPR_RENDER_BACKEND_CUDA_CHECK_H

#include "base/common.h"

#include <cuda_runtime_api.h>

// `action` completes "CUDA could not ...".
static inline opr_status opr_cuda_check(cudaError_t result, const char *action, opr_error *err)
{
    if (result == cudaSuccess)
        return OPR_OK;
    cudaGetLastError();
    return OPR_FAIL(err, OPR_ERR_DEVICE, "CUDA could not %s: %s (error %d)", action,
                    cudaGetErrorString(result), (int)result);
}

static inline opr_status opr_cuda_check_memory(cudaError_t result, size_t bytes,
                                               const char *purpose, opr_error *err)
{
    if (result != cudaErrorMemoryAllocation)
        return opr_cuda_check(result, "allocate memory", err);
    cudaGetLastError();
    return OPR_FAIL(err, OPR_ERR_MEMORY,
                    "out of GPU memory: %zu bytes are needed for %s; close other GPU programs or "
                    "use the CPU back end",
                    bytes, purpose);
}

// A kernel that touched ordinary host memory, or another GPU's, would end the host's whole CUDA
// context.
static inline opr_status opr_cuda_check_pointer(const void *pointer, const char *what,
                                                opr_error *err)
{
    struct cudaPointerAttributes attributes;
    if (!pointer)
        return OPR_OK;
    OPR_TRY(opr_cuda_check(cudaPointerGetAttributes(&attributes, pointer), "find a buffer", err));
    if (attributes.type == cudaMemoryTypeUnregistered)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s should be in device memory but are not; use OPR_MEMORY_HOST", what);
    int own = 0;
    OPR_TRY(opr_cuda_check(cudaGetDevice(&own), "find the GPU", err));
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != own)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s lie on GPU %d, but the renderer runs on GPU %d; set its `cuda_device`",
                        what, attributes.device, own);
    return OPR_OK;
}

// For results that change nothing, as when releasing a resource.
static inline void opr_cuda_ignore(cudaError_t result)
{
    if (result != cudaSuccess)
        cudaGetLastError();
}

#endif
