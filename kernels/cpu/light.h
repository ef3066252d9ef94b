// Runs the passes of lamp.h on every core. The two entry files compile this too.
#ifndef OPR_KERNELS_CPU_LIGHT_H
#define OPR_KERNELS_CPU_LIGHT_H

#include "kernels/cpu/fetch.h"

#include "kernels/lamp.h"

static void opr_light_row(const opr_lamp *lamp, opr_lamp_pass pass, int y, int z)
{
    const int width = opr_cloud_of(lamp, pass)->size[0];
    for (int x = 0; x < width; x++)
        opr_light_texel(lamp, pass, x, y, z);
}

static void opr_find_light(const opr_lamp *lamp)
{
    for (int pass = lamp->is_stale ? OPR_PASS_DENSITY : OPR_PASS_SUN; pass <= OPR_PASS_SUN;
         pass++) {
        const int *size = opr_cloud_of(lamp, (opr_lamp_pass)pass)->size;
#pragma omp parallel for schedule(dynamic, 16)
        for (int row = 0; row < size[1] * size[2]; row++)
            opr_light_row(lamp, (opr_lamp_pass)pass, row % size[1], row / size[1]);
    }
}

#endif
