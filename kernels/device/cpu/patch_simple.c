// Runs the simple integrator on a patch of pixels.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/integrator/simple.h"

uint64_t opr_cpu_patch_simple(const opr_launch_params *params, unsigned features, int left,
                              int bottom)
{
    uint64_t samples = 0;
    for (int y = bottom; y < bottom + OPR_PATCH; y++)
        for (int x = left; x < left + OPR_PATCH; x++)
            if (opr_is_on_film(&params->film, x, y))
                samples += (uint64_t)opr_render_simple(params, features, x, y);
    return samples;
}
