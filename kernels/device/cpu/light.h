// Runs the passes of light/light_volume.h on every core. The two entry files compile this too.
#ifndef OPR_KERNELS_DEVICE_CPU_LIGHT_H
#define OPR_KERNELS_DEVICE_CPU_LIGHT_H

#include "kernels/device/cpu/fetch.h"

#include "kernels/light/light_volume.h"

typedef struct opr_light_job {
    const opr_light_volume *volume;
    opr_light_pass pass;
} opr_light_job;

static void opr_light_row(void *user, size_t row)
{
    const opr_light_job job = *(const opr_light_job *)user;
    const int *size = opr_pass_output(job.volume, job.pass)->size;
    const int width = size[0], y = (int)row % size[1], z = (int)row / size[1];
    for (int x = 0; x < width; x++)
        opr_light_texel(job.volume, job.pass, x, y, z);
}

static void opr_find_light(const opr_light_volume *volume)
{
    for (int pass = volume->is_stale ? OPR_LIGHT_PASS_DENSITY : OPR_LIGHT_PASS_DIRECT;
         pass <= OPR_LIGHT_PASS_DIRECT; pass++) {
        const int *size = opr_pass_output(volume, (opr_light_pass)pass)->size;
        opr_parallel_for((size_t)size[1] * (size_t)size[2], 16, opr_light_row,
                         &(opr_light_job){volume, (opr_light_pass)pass});
    }
}

#endif
