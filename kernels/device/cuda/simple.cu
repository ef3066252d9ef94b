// Runs the simple integrator, with a thread for each pixel.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/integrator/simple.h"

static __global__ void march_simple(const __grid_constant__ opr_launch_params params,
                                    unsigned features, unsigned long long *total)
{
    const int3 at = opr_thread_position();
    if (!opr_is_on_film(&params.film, at.x, at.y))
        return;
    const int samples = opr_render_simple(&params, features, at.x, at.y);
    if (total)
        atomicAdd(total, (unsigned long long)samples);
}

cudaError_t opr_cuda_march_simple(const opr_launch_params *params, unsigned features,
                                  unsigned long long *samples, cudaStream_t stream)
{
    return opr_launch(march_simple, dim3(params->film.width, params->film.height), dim3(8, 16),
                      stream, *params, features, samples);
}
