// Kernel launches that report their own failure.
#ifndef OPR_KERNELS_CUDA_LAUNCH_H
#define OPR_KERNELS_CUDA_LAUNCH_H

#include <cuda_runtime.h>

// Runs at least `threads` threads. After <<<...>>> only cudaGetLastError() could tell how that
// went, and it would also take an error that the host application has yet to collect.
template <typename... Parameters, typename... Arguments>
static cudaError_t opr_launch_sharing(void (*kernel)(Parameters...), dim3 threads, dim3 block,
                                      size_t shared_bytes, cudaStream_t stream,
                                      Arguments... arguments)
{
    cudaLaunchConfig_t config = {};
    config.dynamicSmemBytes = shared_bytes;
    config.gridDim = dim3((threads.x + block.x - 1) / block.x, (threads.y + block.y - 1) / block.y,
                          (threads.z + block.z - 1) / block.z);
    config.blockDim = block;
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <typename Kernel, typename... Arguments>
static cudaError_t opr_launch(Kernel kernel, dim3 threads, dim3 block, cudaStream_t stream,
                              Arguments... arguments)
{
    return opr_launch_sharing(kernel, threads, block, 0, stream, arguments...);
}

static __device__ __forceinline__ int3 opr_thread_position()
{
    return make_int3((int)(blockIdx.x * blockDim.x + threadIdx.x),
                     (int)(blockIdx.y * blockDim.y + threadIdx.y),
                     (int)(blockIdx.z * blockDim.z + threadIdx.z));
}

#endif
