// How the GPU reads voxels, gradients and the transfer table.
#ifndef OPR_KERNELS_DEVICE_CUDA_FETCH_H
#define OPR_KERNELS_DEVICE_CUDA_FETCH_H

#include "kernels/device/cuda/device.h"

#include "kernels/paging/pages.h"

template <typename T> OPR_KERNEL T opr_texel(cudaTextureObject_t texture, opr_vec3 p)
{
    return tex3D<T>(texture, p.x, p.y, p.z);
}

OPR_KERNEL float opr_fetch_voxel(const opr_field *field, opr_type, int x, int y, int z)
{
    return tex3D<float>(field->cuda.point, (float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F);
}

// A point's page. One outside the volume gets any.
OPR_KERNEL float4 opr_page_at(const opr_field *field, opr_vec3 p)
{
    // Adding 1.5 x 2^23 and rounding down leaves a whole number in the low bits of a float.
    const float per_side = __int_as_float((127 - field->page_bits) << 23), magic = 0x1.8p23F;
    const auto page = [&](float x) {
        return (uint32_t)__float_as_int(__fmaf_rd(x + (OPR_PAGE_LEAD - 0.5F), per_side, magic));
    };
    const uint32_t columns = opr_page_count(field, 0), rows = opr_page_count(field, 1);
    const uint32_t bias = (uint32_t)__float_as_int(magic) * ((rows + 1) * columns + 1);
    const uint32_t index = (page(p.z) * rows + page(p.y)) * columns + page(p.x) - bias;
    return __ldg(reinterpret_cast<const float4 *>(field->paging.pages) +
                 min(index, opr_page_total(field) - 1));
}

OPR_KERNEL opr_vec3 opr_shifted(opr_vec3 p, float4 page)
{
    return opr_vec(p.x + page.x, p.y + page.y, p.z + page.z);
}

OPR_KERNEL float opr_fetch_value(const opr_field *field, unsigned features,
                                 cudaTextureObject_t texture, opr_vec3 p)
{
    if (!opr_is_paged(field, features))
        return opr_texel<float>(texture, p);
    const float4 page = opr_page_at(field, p);
    return opr_texel<float>(texture, opr_shifted(p, page)) + page.w;
}

// Central differences, one voxel each way, turned into a world gradient. A brick's apron has all
// that they need.
OPR_KERNEL opr_vec3 opr_gradient_from_values(const opr_field *field, unsigned features, opr_vec3 at)
{
    opr_vec3 p = opr_vec(opr_clamp(at.x, 0.5F, (float)field->size[0] - 0.5F),
                         opr_clamp(at.y, 0.5F, (float)field->size[1] - 0.5F),
                         opr_clamp(at.z, 0.5F, (float)field->size[2] - 0.5F));
    if (opr_is_paged(field, features))
        p = opr_shifted(p, opr_page_at(field, p));
    const auto difference = [&](opr_vec3 axis) {
        return opr_texel<float>(field->cuda.linear, opr_along(p, axis, 1)) -
               opr_texel<float>(field->cuda.linear, opr_along(p, axis, -1));
    };
    return opr_transform(field->to_gradient, opr_vec(difference({1, 0, 0}), difference({0, 1, 0}),
                                                     difference({0, 0, 1})));
}

// Filtering and differencing commute, so a stored gradient gives the same in one fetch. For integer
// voxels the texel's fourth number is the value, and the texture unit filters four as fast as one.
OPR_KERNEL float opr_fetch_stored(const opr_field *field, opr_vec3 p, opr_batch *batch, int i)
{
    const float4 texel = opr_texel<float4>(field->cuda.gradients, p);
    batch->gx[i] = texel.x * field->cuda.gradient_gain + field->cuda.gradient_bias;
    batch->gy[i] = texel.y * field->cuda.gradient_gain + field->cuda.gradient_bias;
    batch->gz[i] = texel.z * field->cuda.gradient_gain + field->cuda.gradient_bias;
    return texel.w;
}

OPR_KERNEL void opr_fetch_values(const opr_field *field, unsigned features, opr_batch *batch)
{
    if ((features & OPR_FEATURE_FUSED) && opr_is_paged(field, features)) {
        OPR_EACH_SAMPLE (i) {
            const opr_vec3 p = opr_position(batch, i);
            const float4 page = opr_page_at(field, p);
            batch->value[i] = opr_fetch_stored(field, opr_shifted(p, page), batch, i) + page.w;
        }
    } else if (features & OPR_FEATURE_FUSED) {
        OPR_EACH_SAMPLE (i)
            batch->value[i] = opr_fetch_stored(field, opr_position(batch, i), batch, i);
    } else if (opr_is_paged(field, features)) { // one branch for the batch
        OPR_EACH_SAMPLE (i)
            batch->value[i] =
                opr_fetch_value(field, features, field->cuda.values, opr_position(batch, i));
    } else {
        OPR_EACH_SAMPLE (i)
            batch->value[i] = opr_texel<float>(field->cuda.values, opr_position(batch, i));
    }
}

// Of a field whose texels hold several channels.
OPR_KERNEL void opr_fetch_channels(const opr_field *field, const opr_batch *batch,
                                   float values[OPR_TEXEL_CHANNELS][OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        const float4 texel = opr_texel<float4>(field->cuda.values, opr_position(batch, i));
        values[0][i] = texel.x;
        values[1][i] = texel.y;
        values[2][i] = texel.z;
        values[3][i] = texel.w;
    }
}

// The voxels that the samples lie in, of a field of floats.
OPR_KERNEL void opr_fetch_nearest(const opr_field *field, unsigned features, const opr_batch *batch,
                                  float voxels[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i)
        voxels[i] = opr_fetch_value(field, features, field->cuda.point, opr_position(batch, i));
}

// For the samples that are visible.
OPR_KERNEL void opr_fetch_gradients(const opr_field *field, unsigned features, opr_batch *batch)
{
    const bool are_stored = !(features & OPR_FEATURE_PAGED) && field->cuda.gradients;
    OPR_EACH_SAMPLE (i) {
        batch->gx[i] = batch->gy[i] = batch->gz[i] = 0;
        if (batch->alpha[i] > 0 && are_stored)
            opr_fetch_stored(field, opr_position(batch, i), batch, i);
    }
    if (are_stored)
        return;
    OPR_EACH_SAMPLE (i) {
        if (batch->alpha[i] > 0) {
            const opr_vec3 g =
                opr_gradient_from_values(field, features, {batch->x[i], batch->y[i], batch->z[i]});
            batch->gx[i] = g.x;
            batch->gy[i] = g.y;
            batch->gz[i] = g.z;
        }
    }
}

OPR_KERNEL uint32_t opr_load_texel(const opr_texture3d *texture, int x, int y, int z)
{
    return surf3Dread<uint32_t>(texture->cuda.surface, x * (int)sizeof(uint32_t), y, z);
}

OPR_KERNEL void opr_store_texel(const opr_texture3d *texture, int x, int y, int z, uint32_t texel)
{
    surf3Dwrite(texel, texture->cuda.surface, x * (int)sizeof(uint32_t), y, z);
}

// The two numbers of a texture, filtered.
OPR_KERNEL void opr_fetch_texels(const opr_texture3d *texture, const opr_batch *at,
                                 float first[OPR_SPAN], float second[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        const float2 texel = opr_texel<float2>(texture->cuda.texture, opr_position(at, i));
        first[i] = texel.x;
        second[i] = texel.y;
    }
}

// Lookups in global memory or in a texture would take the cache's time from the voxels, so a block
// has copies in shared memory. For one volume that is the entries or the sums. A mixture reads its
// entries in half precision, from there if the table has a slot.
extern __shared__ int4 opr_shared_table[];

struct __align__(8) opr_half_entry
{
    __half2 red_green, blue_alpha;
};

// Half precision then keeps the faintest opacities that a float can take from 1.
constexpr float opr_half_alpha_unit = 1.0F / 32768;

OPR_KERNEL opr_half_entry *opr_shared_entries(const opr_transfer_table *table)
{
    return reinterpret_cast<opr_half_entry *>(opr_shared_table) +
           (table->shared_slot - 1) * OPR_TABLE_ENTRIES;
}

OPR_KERNEL constexpr bool opr_is_mixture(unsigned features)
{
    return features & (OPR_FEATURE_MULTI | OPR_FEATURE_CHANNELS);
}

template <typename T> OPR_KERNEL T opr_look_up(const void *table, unsigned features, int entry)
{
    return opr_is_mixture(features) ? __ldg(static_cast<const T *>(table) + entry)
                                    : reinterpret_cast<const T *>(opr_shared_table)[entry];
}

OPR_KERNEL void opr_fetch_colors(const opr_rgba *table, unsigned features, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const float4 entry = opr_look_up<float4>(table, features, batch->entry[i]);
        batch->r[i] = entry.x;
        batch->g[i] = entry.y;
        batch->b[i] = entry.z;
        batch->alpha[i] = entry.w;
    }
}

OPR_KERNEL void opr_fetch_entries(const opr_transfer_table *table, unsigned features,
                                  opr_batch *batch)
{
    if (!opr_is_mixture(features)) {
        opr_fetch_colors(table->entries, features, batch);
        return;
    }
    // Every GPU has slots for a pair.
    const void *entries = (features & OPR_FEATURE_PAIR) || table->shared_slot
                              ? opr_shared_entries(table)
                              : table->half_entries;
    OPR_EACH_SAMPLE (i) {
        const uint2 words = static_cast<const uint2 *>(entries)[batch->entry[i]]; // in one load
        opr_half_entry entry;
        memcpy(static_cast<void *>(&entry), &words, sizeof entry);
        batch->r[i] = __low2float(entry.red_green);
        batch->g[i] = __high2float(entry.red_green);
        batch->b[i] = __low2float(entry.blue_alpha);
        batch->alpha[i] = __high2float(entry.blue_alpha) * opr_half_alpha_unit;
    }
}

OPR_KERNEL void opr_fetch_styles(const opr_rgba *table, opr_batch *batch)
{
    opr_fetch_colors(table, OPR_FEATURE_MULTI, batch);
}

// Fills colour and alpha with the sums over the entries from `first` up to `end`.
OPR_KERNEL void opr_fetch_sums(const opr_transfer_table *table, unsigned features,
                               const int first[OPR_SPAN], const int end[OPR_SPAN], opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const int4 a = opr_look_up<int4>(table->sums, features, first[i]);
        const int4 b = opr_look_up<int4>(table->sums, features, end[i]);
        batch->r[i] = (float)(b.x - a.x);
        batch->g[i] = (float)(b.y - a.y);
        batch->b[i] = (float)(b.z - a.z);
        batch->alpha[i] = (float)(b.w - a.w);
    }
}

#endif
