// The marcher for any processor.
#include "kernels/device/cpu/patch.h"

#include "kernels/device/cpu/light.h"

uint64_t opr_cpu_patch_portable(const opr_launch_params *params, unsigned features, int left,
                                int bottom)
{
    return opr_render_patch(params, features, left, bottom);
}

void opr_cpu_light_portable(const opr_light_volume *volume)
{
    opr_find_light(volume);
}
