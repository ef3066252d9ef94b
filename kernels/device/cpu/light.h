// Runs the passes of light/light_volume.h on every core. The two entry files compile this too.
#ifndef OPR_KERNELS_DEVICE_CPU_LIGHT_H
#define OPR_KERNELS_DEVICE_CPU_LIGHT_H

#include "kernels/device/cpu/fetch.h"

#include "kernels/light/light_volume.h"

static void opr_light_row(const opr_light_volume *volume, opr_light_pass pass, int y, int z)
{
    const int width = opr_pass_output(volume, pass)->size[0];
    for (int x = 0; x < width; x++)
        opr_light_texel(volume, pass, x, y, z);
}

static void opr_find_light(const opr_light_volume *volume)
{
    for (int pass = volume->is_stale ? OPR_LIGHT_PASS_DENSITY : OPR_LIGHT_PASS_DIRECT;
         pass <= OPR_LIGHT_PASS_DIRECT; pass++) {
        const int *size = opr_pass_output(volume, (opr_light_pass)pass)->size;
#pragma omp parallel for schedule(dynamic, 16)
        for (int row = 0; row < size[1] * size[2]; row++)
            opr_light_row(volume, (opr_light_pass)pass, row % size[1], row / size[1]);
    }
}

#endif
