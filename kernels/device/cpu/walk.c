// Runs the walks through the page tables on a patch of pixels.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/paging/walk.h"

uint64_t opr_cpu_patch_walk(const opr_launch_params *params, unsigned features, int left,
                            int bottom)
{
    (void)features;
    const int(*pixels)[2] = params->pass.pixels;
    const int right = opr_min_int(left + OPR_PATCH, pixels[0][1]);
    const int top = opr_min_int(bottom + OPR_PATCH, pixels[1][1]);
    uint64_t stalled = 0;
    for (int y = opr_max_int(bottom, pixels[1][0]); y < top; y++)
        for (int x = opr_max_int(left, pixels[0][0]); x < right; x++)
            stalled += opr_walk_pixel(params, params->pass.kind == OPR_PASS_AIM, x, y);
    return stalled;
}
