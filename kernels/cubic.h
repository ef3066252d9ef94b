// Fetching with any sampling. A cubic B-spline over 64 voxels is a weighted sum of eight trilinear
// fetches (Sigg and Hadwiger, "Fast Third-Order Texture Filtering", 2005).
#ifndef OPR_KERNELS_CUBIC_H
#define OPR_KERNELS_CUBIC_H

#include "kernels/vector.h"

// Along one axis: moves `position` to the lower or upper fetch, and returns the weight of that.
OPR_KERNEL float opr_cubic_tap(float *position, int upper)
{
    const float centre = opr_floor(*position - 0.5F) + 0.5F, side = upper ? 1.0F : -1.0F;
    const float f = upper ? *position - centre : 1 - (*position - centre);
    const float outer = f * f * f * (1 / 6.0F),
                weight = 1 / 6.0F + f * (0.5F + f * (0.5F - f * (1 / 3.0F)));
    // A texture unit would round a smaller share to nothing, and miss an empty voxel.
    *position = centre + 0.5F + side * (0.5F + opr_max(outer / weight, 1 / 256.0F));
    return weight;
}

OPR_KERNEL void opr_place_taps(const opr_batch *batch, int corner, opr_batch *taps,
                               float weights[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        opr_vec3 p = opr_position(batch, i);
        weights[i] = opr_cubic_tap(&p.x, corner & 1) * opr_cubic_tap(&p.y, corner & 2) *
                     opr_cubic_tap(&p.z, corner & 4);
        opr_set_position(taps, i, p);
    }
}

OPR_KERNEL void opr_sample_values(const opr_field *field, unsigned variant, opr_batch *batch)
{
    if (!(variant & OPR_VARIANT_CUBIC)) {
        opr_fetch_values(field, 0, batch);
        return;
    }
    // Sums start from the first fetch, so that they are exact where all eight are equal.
    float first[OPR_SPAN] = {0}, weights[OPR_SPAN];
    OPR_ROLLED
    for (int corner = 0; corner < 8; corner++) {
        opr_batch taps;
        opr_place_taps(batch, corner, &taps, weights);
        opr_fetch_values(field, 0, &taps);
        if (corner == 0) {
            OPR_EACH_SAMPLE (i)
                batch->value[i] = first[i] = taps.value[i];
        }
        OPR_EACH_SAMPLE (i)
            batch->value[i] += weights[i] * (taps.value[i] - first[i]);
    }
}

// For the samples whose alpha is above 0.
OPR_KERNEL void opr_sample_gradients(const opr_field *field, unsigned variant, opr_batch *batch)
{
    if (!(variant & OPR_VARIANT_CUBIC)) {
        opr_fetch_gradients(field, batch);
        return;
    }
    opr_batch taps;
    float weights[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        batch->gx[i] = batch->gy[i] = batch->gz[i] = 0;
        taps.alpha[i] = batch->alpha[i];
    }
    OPR_ROLLED
    for (int corner = 0; corner < 8; corner++) {
        opr_place_taps(batch, corner, &taps, weights);
        opr_fetch_gradients(field, &taps);
        OPR_EACH_SAMPLE (i) {
            batch->gx[i] += weights[i] * taps.gx[i];
            batch->gy[i] += weights[i] * taps.gy[i];
            batch->gz[i] += weights[i] * taps.gz[i];
        }
    }
}

#endif
