// Turns CUDA's errors into ours, and clears them so that none is left pending.
#ifndef OPR_RENDER_CUDA_CHECK_H
#define OPR_RENDER_CUDA_CHECK_H

#include "util/common.h"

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

// For results that change nothing, as when releasing a resource.
static inline void opr_cuda_ignore(cudaError_t result)
{
    if (result != cudaSuccess)
        cudaGetLastError();
}

#endif
