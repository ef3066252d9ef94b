// The simulation on the GPU. It runs on the default stream, where Opalray also reads the field, so
// nothing has to wait. A host with a stream of its own names it in opr_gl_draw_params.
#include "flame_cuda.h"
#include "flame_step.h"

static __global__ void step_kernel(const float *heat, float *next, int step)
{
    const int cell = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    next[cell] = flame_step(heat, cell, step);
}

static opr_status status_of(cudaError_t result, opr_error *err)
{
    if (result != cudaSuccess)
        return opr_fail(err, OPR_ERR_DEVICE, "the simulation: %s", cudaGetErrorString(result));
    return OPR_OK;
}

opr_status flame_cuda_create(flame *fire, int device, opr_error *err)
{
    const size_t bytes = FLAME_CELLS * sizeof(float);
    fire->on_device = true;
    cudaError_t result = cudaSetDevice(device);
    if (result == cudaSuccess)
        result = cudaMalloc(&fire->heat, bytes);
    if (result == cudaSuccess)
        result = cudaMalloc(&fire->spare, bytes);
    if (result == cudaSuccess)
        result = cudaMemset(fire->heat, 0, bytes);
    return status_of(result, err);
}

void flame_cuda_destroy(flame *fire)
{
    cudaFree(fire->heat);
    cudaFree(fire->spare);
}

opr_status flame_cuda_step(flame *fire, opr_error *err)
{
    cudaLaunchConfig_t launch = {};
    launch.gridDim = dim3(FLAME_WIDTH * FLAME_HEIGHT);
    launch.blockDim = dim3(FLAME_WIDTH);
    return status_of(cudaLaunchKernelEx(&launch, step_kernel, fire->heat, fire->spare, fire->steps),
                     err);
}
