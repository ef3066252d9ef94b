// Volumes whose axes differ from the scene's.
//
// Gradients and the unit of opacity belong to a volume's own space, so that its instances can share
// them. The scene moves with the first instance, so only the others need what follows, and any that
// is scaled unevenly.
#ifndef OPR_KERNELS_VOLUME_TURN_H
#define OPR_KERNELS_VOLUME_TURN_H

#include "kernels/vector.h"

// A factor on optical depth: how much longer a step in this direction is, in the volume's own
// space, than its table assumes.
OPR_KERNEL float opr_stretch_along(const opr_kernel_instance *instance, unsigned features,
                                   opr_vec3 direction)
{
    if (!(features & OPR_FEATURE_TURNED))
        return 1;
    const opr_vec3 own = opr_transform(instance->to_own, direction);
    return sqrtf(opr_dot(own, own));
}

// Normals go by the transpose of the inverse map. Gradients keep their magnitudes, on which opacity
// may depend.
OPR_KERNEL void opr_turn_gradients(const opr_kernel_instance *instance, unsigned features,
                                   opr_batch *batch)
{
    if (!(features & OPR_FEATURE_TURNED))
        return;
    const opr_vec3 x = instance->to_own[0], y = instance->to_own[1], z = instance->to_own[2];
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 g = opr_gradient(batch, i);
        const opr_vec3 n = opr_along(opr_along(opr_scaled(x, g.x), y, g.y), z, g.z);
        const float size = sqrtf(opr_dot(g, g)) * opr_rsqrt(opr_dot(n, n) + 1e-30F);
        batch->gx[i] = n.x * size;
        batch->gy[i] = n.y * size;
        batch->gz[i] = n.z * size;
    }
}

#endif
