// The marcher for any processor.
#include "kernels/cpu/patch.h"

#include "kernels/cpu/light.h"

uint64_t opr_cpu_patch_portable(const opr_frame *frame, unsigned variant, int left, int bottom)
{
    return opr_render_patch(frame, variant, left, bottom);
}

void opr_cpu_light_portable(const opr_lamp *lamp)
{
    opr_find_light(lamp);
}
