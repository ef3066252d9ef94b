// Runs the passes of lamp.h.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/fetch.h"
#include "kernels/cuda/launch.h"

#include "kernels/lamp.h"

template <opr_lamp_pass pass> static __global__ void light(const __grid_constant__ opr_lamp lamp)
{
    const int3 at = opr_thread_position();
    if (within(at, opr_cloud_of(&lamp, pass)->size))
        opr_light_texel(&lamp, pass, at.x, at.y, at.z);
}

// This pass, and all that follow it.
template <int pass> static cudaError_t run_from(const opr_lamp *lamp, cudaStream_t stream)
{
    const int *size = lamp->density[pass * (pass < OPR_LAMP_LEVELS)].size;
    const cudaError_t result = opr_launch(
        light<(opr_lamp_pass)pass>, dim3(size[0], size[1], size[2]), dim3(4, 4, 8), stream, *lamp);
    if constexpr (pass < OPR_PASS_SUN)
        return result == cudaSuccess ? run_from<pass + 1>(lamp, stream) : result;
    else
        return result;
}

cudaError_t opr_cuda_find_light(const opr_lamp *lamp, cudaStream_t stream)
{
    return lamp->is_stale ? run_from<OPR_PASS_DENSITY>(lamp, stream)
                          : run_from<OPR_PASS_SUN>(lamp, stream);
}
