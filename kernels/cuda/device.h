// The GPU as a device: qualifiers, arithmetic and voxel fetches.
#ifndef OPR_KERNELS_CUDA_DEVICE_H
#define OPR_KERNELS_CUDA_DEVICE_H

#include "kernels/types.h"

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define OPR_KERNEL static __device__ __forceinline__
#define OPR_UNROLL _Pragma("unroll")

// Eight samples half a voxel apart span one cell.
enum { OPR_BATCH = 8 };

OPR_KERNEL float opr_min(float a, float b)
{
    return fminf(a, b);
}

OPR_KERNEL float opr_max(float a, float b)
{
    return fmaxf(a, b);
}

OPR_KERNEL float opr_saturate(float x)
{
    return __saturatef(x);
}

OPR_KERNEL float opr_floor(float x)
{
    return floorf(x);
}

OPR_KERNEL float opr_rsqrt(float x)
{
    return rsqrtf(x);
}

OPR_KERNEL float opr_pow(float base, float exponent)
{
    return __powf(base, exponent);
}

OPR_KERNEL float opr_divide_exactly(float a, float b)
{
    return __fdiv_rn(a, b);
}

OPR_KERNEL uint32_t opr_bits_of(float x)
{
    return __float_as_uint(x);
}

// Puts the byte under the exponent of 2^23 and takes that off: two instructions, not three.
OPR_KERNEL float opr_byte_of(uint32_t word, int byte)
{
    return __uint_as_float(__byte_perm(word, 0x4b000000U, 0x7440U + byte)) - 0x1p23F;
}

OPR_KERNEL uint32_t opr_low_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

OPR_KERNEL opr_rgba opr_load_floats(const void *pixels, size_t index)
{
    const float4 color = static_cast<const float4 *>(pixels)[index];
    return {color.x, color.y, color.z, color.w};
}

OPR_KERNEL void opr_store_floats(void *pixels, size_t index, opr_rgba color)
{
    static_cast<float4 *>(pixels)[index] = make_float4(color.r, color.g, color.b, color.a);
}

OPR_KERNEL uint32_t opr_load_bytes(const void *pixels, size_t index)
{
    return static_cast<const uint32_t *>(pixels)[index];
}

OPR_KERNEL void opr_store_bytes(void *pixels, size_t index, uint32_t word)
{
    static_cast<uint32_t *>(pixels)[index] = word;
}

#include "kernels/vector.h"

// Textures have their voxel centres at i + 0.5.
template <typename T> OPR_KERNEL T opr_texel(cudaTextureObject_t texture, opr_vec3 p)
{
    return tex3D<T>(texture, p.x + 0.5F, p.y + 0.5F, p.z + 0.5F);
}

OPR_KERNEL float opr_fetch(const opr_field *field, unsigned, opr_vec3 p)
{
    return opr_texel<float>(field->values, p);
}

OPR_KERNEL float opr_fetch_smooth(const opr_field *field, unsigned, opr_vec3 p)
{
    return opr_texel<float>(field->smooth, p);
}

// Needs `values` to be the texture that does not filter.
OPR_KERNEL float opr_fetch_voxel(const opr_field *field, unsigned, int x, int y, int z)
{
    return opr_texel<float>(field->values, opr_vec((float)x, (float)y, (float)z));
}

OPR_KERNEL opr_vec3 opr_fetch_gradient(const opr_field *field, opr_vec3 p)
{
    const float4 gradient = opr_texel<float4>(field->gradients, p);
    return opr_vec(gradient.x, gradient.y, gradient.z);
}

// Table entries and stored gradients are four halves.
struct __align__(8) opr_half4
{
    __half2 xy, zw;
};

OPR_KERNEL opr_half4 opr_to_half4(float x, float y, float z, float w)
{
    return {__floats2half2_rn(x, y), __floats2half2_rn(z, w)};
}

// The table is in plain memory: as a texture it would take filtering time from the voxels.
OPR_KERNEL opr_rgba opr_fetch_entry(const opr_look *look, int entry)
{
    const uint2 bits = __ldg(static_cast<const uint2 *>(look->entries) + entry);
    opr_half4 halves;
    memcpy(static_cast<void *>(&halves), &bits, sizeof bits);
    const float2 rg = __half22float2(halves.xy), ba = __half22float2(halves.zw);
    return opr_color(rg.x, rg.y, ba.x, ba.y);
}

#endif
