// How the GPU reads voxels, gradients and the transfer table.
#ifndef OPR_KERNELS_CUDA_FETCH_H
#define OPR_KERNELS_CUDA_FETCH_H

#include "kernels/cuda/device.h"

#include "kernels/vector.h"

template <typename T> OPR_KERNEL T opr_texel(cudaTextureObject_t texture, opr_vec3 p)
{
    return tex3D<T>(texture, p.x, p.y, p.z);
}

// Needs `values` to be the texture that does not filter.
OPR_KERNEL float opr_fetch_voxel(const opr_field *field, opr_type, int x, int y, int z)
{
    return tex3D<float>(field->values, (float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F);
}

OPR_KERNEL float opr_fetch_value(const opr_field *field, opr_vec3 p)
{
    return opr_texel<float>(field->values, p);
}

// Central differences, one voxel each way, turned into a world gradient.
OPR_KERNEL opr_vec3 opr_gradient_from_values(const opr_field *field, opr_vec3 at)
{
    const opr_vec3 p = opr_vec(opr_clamp(at.x, 0.5F, (float)field->size[0] - 0.5F),
                               opr_clamp(at.y, 0.5F, (float)field->size[1] - 0.5F),
                               opr_clamp(at.z, 0.5F, (float)field->size[2] - 0.5F));
    const auto difference = [&](opr_vec3 axis) {
        return opr_texel<float>(field->smooth, opr_along(p, axis, 1)) -
               opr_texel<float>(field->smooth, opr_along(p, axis, -1));
    };
    return opr_transform(field->to_gradient, opr_vec(difference({1, 0, 0}), difference({0, 1, 0}),
                                                     difference({0, 0, 1})));
}

// Filtering and differencing commute, so a stored gradient gives the same in one fetch. For integer
// voxels the texel's fourth number is the value, and the texture unit filters four as fast as one.
OPR_KERNEL float opr_fetch_stored(const opr_field *field, opr_batch *batch, int i)
{
    const float4 texel = tex3D<float4>(field->gradients, batch->x[i], batch->y[i], batch->z[i]);
    batch->gx[i] = texel.x * field->gradient_gain + field->gradient_bias;
    batch->gy[i] = texel.y * field->gradient_gain + field->gradient_bias;
    batch->gz[i] = texel.z * field->gradient_gain + field->gradient_bias;
    return texel.w;
}

OPR_KERNEL void opr_fetch_values(const opr_field *field, unsigned variant, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i)
        batch->value[i] = variant & OPR_VARIANT_FUSED
                              ? opr_fetch_stored(field, batch, i)
                              : opr_fetch_value(field, {batch->x[i], batch->y[i], batch->z[i]});
}

// For the samples that are visible.
OPR_KERNEL void opr_fetch_gradients(const opr_field *field, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        batch->gx[i] = batch->gy[i] = batch->gz[i] = 0;
        if (batch->alpha[i] > 0 && field->gradients)
            opr_fetch_stored(field, batch, i);
    }
    if (field->gradients)
        return;
    OPR_EACH_SAMPLE (i) {
        if (batch->alpha[i] > 0) {
            const opr_vec3 g =
                opr_gradient_from_values(field, {batch->x[i], batch->y[i], batch->z[i]});
            batch->gx[i] = g.x;
            batch->gy[i] = g.y;
            batch->gz[i] = g.z;
        }
    }
}

// A block's copy of the entries or of the sums. Lookups in global memory or in a texture would take
// the cache's time from the voxels.
extern __shared__ int4 opr_shared_table[];

OPR_KERNEL void opr_fetch_entries(const opr_look *, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const float4 entry = reinterpret_cast<const float4 *>(opr_shared_table)[batch->entry[i]];
        batch->r[i] = entry.x;
        batch->g[i] = entry.y;
        batch->b[i] = entry.z;
        batch->alpha[i] = entry.w;
    }
}

// Fills colour and alpha with the sums over the entries from `first` up to `end`.
OPR_KERNEL void opr_fetch_sums(const opr_look *, const int first[OPR_SPAN], const int end[OPR_SPAN],
                               opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const int4 a = opr_shared_table[first[i]], b = opr_shared_table[end[i]];
        batch->r[i] = (float)(b.x - a.x);
        batch->g[i] = (float)(b.y - a.y);
        batch->b[i] = (float)(b.z - a.z);
        batch->alpha[i] = (float)(b.w - a.w);
    }
}

#endif
