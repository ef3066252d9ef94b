// Kernel launches that report their own failure.
#ifndef OPR_KERNELS_DEVICE_CUDA_LAUNCH_H
#define OPR_KERNELS_DEVICE_CUDA_LAUNCH_H

#include "kernels/types.h"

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

// One thread for each voxel, macrocell or texel of a box.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_over(Kernel kernel, const int size[3], cudaStream_t stream,
                               Arguments... arguments)
{
    return opr_launch(kernel, dim3(size[0], size[1], size[2]), dim3(16, 4, 4), stream,
                      arguments...);
}

static __device__ __forceinline__ bool within(int3 at, const int size[3])
{
    return at.x < size[0] && at.y < size[1] && at.z < size[2];
}

// For a kernel that was launched over the box's size. False for a thread beyond it.
static __device__ __forceinline__ bool find_position(const opr_index_box &box, int3 *at)
{
    const int3 own = opr_thread_position();
    *at = make_int3(own.x + box.first[0], own.y + box.first[1], own.z + box.first[2]);
    return within(own, box.size);
}

#endif
