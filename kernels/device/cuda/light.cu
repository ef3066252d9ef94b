// Runs the passes of light/light_volume.h.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/light/light_volume.h"

template <opr_light_pass pass>
static __global__ void light(const __grid_constant__ opr_light_volume volume)
{
    const int3 at = opr_thread_position();
    if (within(at, opr_pass_output(&volume, pass)->size))
        opr_light_texel(&volume, pass, at.x, at.y, at.z);
}

// This pass, and all that follow it.
template <int pass> static cudaError_t run_from(const opr_light_volume *volume, cudaStream_t stream)
{
    const int *size = volume->density[pass * (pass < OPR_DENSITY_LEVELS)].size;
    const cudaError_t result =
        opr_launch(light<(opr_light_pass)pass>, dim3(size[0], size[1], size[2]), dim3(4, 4, 8),
                   stream, *volume);
    if constexpr (pass < OPR_LIGHT_PASS_DIRECT)
        return result == cudaSuccess ? run_from<pass + 1>(volume, stream) : result;
    else
        return result;
}

cudaError_t opr_cuda_find_light(const opr_light_volume *volume, cudaStream_t stream)
{
    return volume->is_stale ? run_from<OPR_LIGHT_PASS_DENSITY>(volume, stream)
                            : run_from<OPR_LIGHT_PASS_DIRECT>(volume, stream);
}
