// From a value to its entry in the transfer table, and from an entry to opacity.
#ifndef OPR_KERNELS_CLASSIFY_H
#define OPR_KERNELS_CLASSIFY_H

#include "kernels/vector.h"

// The entry nearest to `value`, after moving it by `slack` entries.
OPR_KERNEL int opr_entry_near(const opr_look *look, float value, float slack)
{
    const float position = (value - look->origin) * look->scale + (1.5F + slack);
    return (int)opr_clamp(position, 0, (float)(OPR_TABLE_SIZE - 1));
}

OPR_KERNEL int opr_entry_of(const opr_look *look, float value)
{
    return opr_is_finite(value) ? opr_entry_near(look, value, 0) : (int)OPR_TABLE_EMPTY;
}

// Beer-Lambert: the opacity of a path `steps` long, at `opacity` per opacity unit.
OPR_KERNEL float opr_opacity_over(const opr_look *look, float opacity, float steps)
{
    return 1 - opr_pow(1 - opacity, steps * look->units_per_step);
}

OPR_KERNEL float opr_gradient_factor(const opr_look *look, opr_vec3 gradient)
{
    // A gradient that is not finite borders on an empty voxel, so it counts as the steepest.
    const float position = sqrtf(opr_dot(gradient, gradient)) * look->gradient_scale + 0.5F;
    return look->by_gradient[(int)opr_min(position, (float)(OPR_GRADIENT_TABLE_SIZE - 1))];
}

#endif
