// Values and gradients under any sampling. The device fetches nearest and trilinear ones.
//
// A cubic B-spline weighs four voxels along each axis. All weights are positive, so each pair of
// neighbours is one linear fetch at the right place between them, and the 64 voxels take eight
// trilinear fetches (Sigg and Hadwiger, "Fast Third-Order Texture Filtering", 2005).
#ifndef OPR_KERNELS_VOLUME_SAMPLE_H
#define OPR_KERNELS_VOLUME_SAMPLE_H

#include "kernels/vector.h"

typedef struct opr_tap {
    float position, weight;
} opr_tap;

// The lower or the upper fetch along one axis. Their weights add up to 1.
OPR_KERNEL opr_tap opr_cubic_tap(float position, bool upper)
{
    const float side = upper ? 1.0F : -1.0F;
    const float between = opr_floor(position + 0.5F); // the two nearest voxels
    const float f = 0.5F + side * (position - between), outer = f * f * f * (1 / 6.0F);
    const float weight = 1 / 6.0F + f * (0.5F + f * (0.5F - f * (1 / 3.0F)));
    const opr_tap tap = {between + side * (0.5F + outer / weight), weight};
    return tap;
}

// For a whole batch. Multiplies in the weights.
OPR_KERNEL void opr_find_tap(const float position[OPR_SPAN], bool upper, float taps[OPR_SPAN],
                             float weights[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        const opr_tap tap = opr_cubic_tap(position[i], upper);
        taps[i] = tap.position;
        weights[i] *= tap.weight;
    }
}

OPR_KERNEL void opr_place_taps(const opr_batch *batch, int corner, opr_batch *taps,
                               float weights[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i)
        weights[i] = 1;
    opr_find_tap(batch->x, corner & 1, taps->x, weights);
    opr_find_tap(batch->y, corner & 2, taps->y, weights);
    opr_find_tap(batch->z, corner & 4, taps->z, weights);
}

// Of the numbers at a box's corners, x fastest. It is exact where all eight are equal.
OPR_KERNEL float opr_blend_corners(const float v[OPR_SPAN], opr_vec3 at)
{
    const float front = opr_mix(opr_mix(v[0], v[1], at.x), opr_mix(v[2], v[3], at.x), at.y);
    const float back = opr_mix(opr_mix(v[4], v[5], at.x), opr_mix(v[6], v[7], at.x), at.y);
    return opr_mix(front, back, at.z);
}

// One cubic sample, with its eight fetches as a batch. Those lie within a voxel of each other, so
// the cache serves them well; but unrolled for each sample, this is too much code for a kernel that
// only might need it.
OPR_KERNEL void opr_filter_cubic_sample(const opr_field *field, unsigned fused, opr_batch *batch,
                                        int sample)
{
    const opr_vec3 p = opr_position(batch, sample);
    opr_batch taps;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&taps, i,
                         opr_vec(opr_cubic_tap(p.x, i & 1).position,
                                 opr_cubic_tap(p.y, i & 2).position,
                                 opr_cubic_tap(p.z, i & 4).position));
    opr_fetch_values(field, fused, &taps);
    const opr_vec3 upper = opr_vec(opr_cubic_tap(p.x, true).weight, opr_cubic_tap(p.y, true).weight,
                                   opr_cubic_tap(p.z, true).weight);
    batch->value[sample] = opr_blend_corners(taps.value, upper);
    if (fused) {
        batch->gx[sample] = opr_blend_corners(taps.gx, upper);
        batch->gy[sample] = opr_blend_corners(taps.gy, upper);
        batch->gz[sample] = opr_blend_corners(taps.gz, upper);
    }
}

// Takes stand-ins for missing voxels as they are. With OPR_FEATURE_FUSED, the gradients come along.
OPR_KERNEL void opr_filter_values(const opr_field *field, unsigned features, opr_batch *batch)
{
    const unsigned fused = features & OPR_FEATURE_SHADED ? features & OPR_FEATURE_FUSED : 0;
    const unsigned paged = features & OPR_FEATURE_PAGED;
    if (!(features & OPR_FEATURE_CUBIC)) {
        opr_fetch_values(field, fused | paged, batch);
        return;
    }
    if (!(features & OPR_FEATURE_MULTI)) { // which is never paged
        OPR_UNROLL
        for (int i = 0; i < OPR_SPAN; i++)
            opr_filter_cubic_sample(field, fused, batch, i);
        return;
    }
    // Sums start from the first fetch, so that they are exact where all eight are equal.
    float first[OPR_SPAN] = {0}, weights[OPR_SPAN];
    OPR_ROLLED
    for (int corner = 0; corner < 8; corner++) {
        opr_batch taps;
        opr_place_taps(batch, corner, &taps, weights);
        opr_fetch_values(field, paged, &taps);
        if (corner == 0) {
            OPR_EACH_SAMPLE (i)
                batch->value[i] = first[i] = taps.value[i];
        }
        OPR_EACH_SAMPLE (i)
            batch->value[i] += weights[i] * (taps.value[i] - first[i]);
    }
}

// Trilinear values with exact weights, for samples among the eight voxel centres around `inside`.
OPR_KERNEL void opr_filter_by_hand(const opr_field *field, unsigned features, opr_vec3 inside,
                                   opr_batch *batch)
{
    const opr_vec3 low =
        opr_vec(opr_floor(inside.x - 0.5F) + 0.5F, opr_floor(inside.y - 0.5F) + 0.5F,
                opr_floor(inside.z - 0.5F) + 0.5F);
    opr_batch corners;
    OPR_EACH_SAMPLE (i)
        opr_set_position(
            &corners, i,
            opr_vec(low.x + (float)(i & 1), low.y + (float)(i >> 1 & 1), low.z + (float)(i >> 2)));
    opr_fetch_values(field, features & OPR_FEATURE_PAGED, &corners);
    OPR_EACH_SAMPLE (i)
        batch->value[i] =
            opr_blend_corners(corners.value, opr_along(opr_position(batch, i), low, -1));
}

// As opr_filter_values(), but a sample that lies in a missing voxel is NaN. See missing.h.
OPR_KERNEL void opr_sample_values(const opr_field *field, unsigned features, opr_batch *batch)
{
    opr_filter_values(field, features, batch);
    if ((features & (OPR_FEATURE_FINITE | OPR_FEATURE_COMPLETE)) || !field->has_missing)
        return;
    float nearest[OPR_SPAN];
    opr_fetch_nearest(field, features, batch, nearest);
    OPR_EACH_SAMPLE (i)
        batch->value[i] = opr_is_missing(nearest[i]) ? NAN : batch->value[i];
}

// For the samples whose alpha is above 0.
OPR_KERNEL void opr_sample_gradients(const opr_field *field, unsigned features, opr_batch *batch)
{
    if (!(features & OPR_FEATURE_CUBIC)) {
        opr_fetch_gradients(field, features, batch);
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
        opr_fetch_gradients(field, features, &taps);
        OPR_EACH_SAMPLE (i) {
            batch->gx[i] += weights[i] * taps.gx[i];
            batch->gy[i] += weights[i] * taps.gy[i];
            batch->gz[i] += weights[i] * taps.gz[i];
        }
    }
}

// One point, as a batch whose samples are all the same. The GPU's compiler drops the other seven.
OPR_KERNEL float opr_value_at(const opr_field *field, unsigned features, opr_vec3 p)
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, p);
    opr_sample_values(field, features & ~(unsigned)OPR_FEATURE_FUSED, &batch);
    return batch.value[0];
}

OPR_KERNEL opr_vec3 opr_gradient_at(const opr_field *field, opr_vec3 p)
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i) {
        opr_set_position(&batch, i, p);
        batch.alpha[i] = 1;
    }
    opr_fetch_gradients(field, 0, &batch);
    return opr_gradient(&batch, 0);
}

#endif
