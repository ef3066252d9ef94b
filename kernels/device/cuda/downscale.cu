// Runs the passes of film/downscale.h.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/device.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/film/downscale.h"

static __global__ void reduce_cells(const __grid_constant__ opr_downscaling pass)
{
    const int3 at = opr_thread_position();
    if (opr_is_on_film(&pass.coarse, at.x, at.y))
        opr_reduce_cell(&pass, at.x, at.y);
}

static __global__ void upsample(const __grid_constant__ opr_downscaling pass)
{
    const int3 at = opr_thread_position();
    if (!opr_is_on_film(&pass.full, at.x, at.y))
        return;
    const int column = opr_cell_before(&pass, at.x), row = opr_cell_before(&pass, at.y);
    if (!opr_corners_are_covered(&pass, column, row)) {
        opr_clear_pixel(&pass.full, at.x, at.y);
        return;
    }
    opr_corners corners;
    opr_load_corners(&pass, column, row, &corners);
    opr_upsample_pixel(&pass, &corners, at.x, at.y);
}

cudaError_t opr_cuda_downscale(const opr_downscaling *pass, bool upsamples, cudaStream_t stream)
{
    const opr_film *film = upsamples ? &pass->full : &pass->coarse;
    return opr_launch(upsamples ? upsample : reduce_cells, dim3(film->width, film->height),
                      dim3(32, 4), stream, *pass);
}
