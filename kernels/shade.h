// Lighting.
#ifndef OPR_KERNELS_SHADE_H
#define OPR_KERNELS_SHADE_H

#include "kernels/vector.h"

// Phong lighting from the eye, on both sides of a surface.
OPR_KERNEL void opr_shade_sample(const opr_look *look, opr_vec3 heading, bool glossy,
                                 opr_batch *batch, int i)
{
    // The small term leaves flat regions with ambient light alone, as VTK does. Beside an empty
    // voxel the cosine is NaN, which opr_min() turns into full light.
    const float x = batch->gx[i], y = batch->gy[i], z = batch->gz[i];
    batch->steepness[i] = 1e-12F + x * x + y * y + z * z;
    const float per_length = opr_rsqrt(batch->steepness[i]);
    const float facing =
        opr_min(fabsf(x * heading.x + y * heading.y + z * heading.z) * per_length, 1);
    const float diffuse = look->ambient + look->diffuse * facing;
    const float highlight =
        glossy ? look->specular * opr_exp2(opr_log2(facing) * look->specular_power) : 0;
    batch->r[i] = opr_saturated_fma(batch->r[i], diffuse, highlight);
    batch->g[i] = opr_saturated_fma(batch->g[i], diffuse, highlight);
    batch->b[i] = opr_saturated_fma(batch->b[i], diffuse, highlight);
}

OPR_KERNEL void opr_shade(const opr_look *look, unsigned variant, opr_vec3 heading,
                          opr_batch *batch)
{
    // Two loops, so that the CPU chooses once for the batch.
    if (variant & OPR_VARIANT_GLOSSY) { // NOLINT(bugprone-branch-clone): they differ
        OPR_EACH_SAMPLE (i)
            opr_shade_sample(look, heading, true, batch, i);
    } else {
        OPR_EACH_SAMPLE (i)
            opr_shade_sample(look, heading, false, batch, i);
    }
}

#endif
