// Runs the simple integrator, with a thread for each pixel.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/integrator/simple.h"

static __global__ void march_simple(const __grid_constant__ opr_launch_params params,
                                    unsigned features, opr_cuda_band band)
{
    const int3 at = opr_thread_position();
    const int y = band.first_row * OPR_TILE_HEIGHT + at.y;
    if (at.y >= band.rows * OPR_TILE_HEIGHT || !opr_is_on_film(&params.film, at.x, y))
        return;
    const int samples = opr_render_simple(&params, features, at.x, y);
    if (band.samples)
        atomicAdd(band.samples, (unsigned long long)samples);
}

cudaError_t opr_cuda_march_simple(const opr_launch_params *params, unsigned features,
                                  opr_cuda_band band, cudaStream_t stream)
{
    return opr_launch(march_simple, dim3(params->film.width, band.rows * OPR_TILE_HEIGHT),
                      dim3(8, 16), stream, *params, features, band);
}
