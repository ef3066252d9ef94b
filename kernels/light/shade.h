// Lights a batch by the model that its features name.
#ifndef OPR_KERNELS_LIGHT_SHADE_H
#define OPR_KERNELS_LIGHT_SHADE_H

#include "kernels/light/lamps.h"
#include "kernels/light/phong.h"

// Needs the batch's colours and gradients. Changes the colours, and fills in `gradient_squared`.
OPR_KERNEL void opr_shade(const opr_illumination *light, const opr_transfer_table *table,
                          unsigned features, opr_shading_context context, opr_batch *batch)
{
    // Each case has a loop of its own, so that the CPU branches once for the batch.
    const bool clipped = features & OPR_FEATURE_CLIPPED;
    if (features & OPR_FEATURE_LAMPS) {
        opr_shade_by_lamps(light, table, features, &context, batch);
    } else if (features & OPR_FEATURE_SHADOWED) {
        opr_shade_in_shadows(light, table, features, &context, batch);
    } else if (features & OPR_FEATURE_SPECULAR) { // NOLINT(bugprone-branch-clone): they differ
        OPR_EACH_SAMPLE (i)
            opr_phong_sample(table, &context, true, clipped, batch, i);
    } else {
        OPR_EACH_SAMPLE (i)
            opr_phong_sample(table, &context, false, clipped, batch, i);
    }
}

#endif
