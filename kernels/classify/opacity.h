// Opacity, optical depth, and the opacity correction that relates them to length.
//
// By the Beer-Lambert law, a uniform stretch with optical depth tau has the opacity 1 - 2^-tau.
// Optical depths are proportional to length, and add up where media overlap; opacities do neither.
// The kernels measure optical depth in base 2, not e, as hardware has exp2 and log2.
#ifndef OPR_KERNELS_CLASSIFY_OPACITY_H
#define OPR_KERNELS_CLASSIFY_OPACITY_H

#include "kernels/vector.h"

// Finite even for an opacity of 1, so that it can be multiplied by a length of 0.
OPR_KERNEL float opr_optical_depth(float opacity)
{
    return -opr_max(opr_log2(1 - opacity), -127);
}

// Opacity correction: 1 - (1 - opacity)^times, for a stretch some `times` as long as the one that
// has `opacity`.
OPR_KERNEL float opr_correct_opacity(float opacity, float times)
{
    return 1 - opr_exp2(-opr_optical_depth(opacity) * times);
}

// The inverse: how far into a segment with `opacity`, from 0 to 1, a given share of the light that
// enters it is left.
OPR_KERNEL float opr_fraction_to_reach(float share, float opacity)
{
    return opr_saturate(opr_log2(share) / opr_log2(1 - opacity));
}

// The factor of gradient opacity. A gradient that is not finite borders on a missing voxel, and
// counts as the steepest.
OPR_KERNEL float opr_gradient_factor(const opr_transfer_table *table, float gradient_squared)
{
    const float position = sqrtf(gradient_squared) * table->gradient_scale + 0.5F;
    return table->by_gradient[(int)opr_min(position, OPR_GRADIENT_TABLE_SIZE - 1)];
}

// The factor applies to the opacity per unit of length, so each segment's opacity is corrected to
// that unit, multiplied, and corrected back to `stride` steps.
OPR_KERNEL void opr_apply_gradient_opacity(const opr_transfer_table *table, int stride,
                                           opr_batch *batch)
{
    const float units = table->units_per_step * (float)stride;
    OPR_EACH_SAMPLE (i) {
        const float factor = opr_gradient_factor(table, batch->gradient_squared[i]);
        batch->alpha[i] =
            opr_correct_opacity(opr_correct_opacity(batch->alpha[i], 1 / units) * factor, units);
    }
}

#endif
