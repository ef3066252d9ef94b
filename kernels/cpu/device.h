// The CPU as a device: qualifiers, arithmetic and voxel fetches.
#ifndef OPR_KERNELS_CPU_DEVICE_H
#define OPR_KERNELS_CPU_DEVICE_H

#include "kernels/types.h"

#include <math.h>
#include <string.h>

#define OPR_KERNEL static inline __attribute__((always_inline))
#define OPR_UNROLL _Pragma("GCC unroll 8")

enum { OPR_BATCH = 2 };

// Both return `b` when `a` is NaN, like fminf() and fmaxf(), but in one instruction.
OPR_KERNEL float opr_min(float a, float b)
{
    return a < b ? a : b;
}

OPR_KERNEL float opr_max(float a, float b)
{
    return a > b ? a : b;
}

OPR_KERNEL float opr_saturate(float x)
{
    return opr_min(opr_max(x, 0), 1);
}

// For numbers that fit an int.
OPR_KERNEL float opr_floor(float x)
{
    const float truncated = (float)(int)x;
    return truncated > x ? truncated - 1 : truncated;
}

OPR_KERNEL float opr_rsqrt(float x)
{
    return 1 / sqrtf(x);
}

OPR_KERNEL float opr_pow(float base, float exponent)
{
    return powf(base, exponent);
}

OPR_KERNEL float opr_divide_exactly(float a, float b)
{
    return a / b;
}

OPR_KERNEL uint32_t opr_bits_of(float x)
{
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

OPR_KERNEL float opr_byte_of(uint32_t word, int byte)
{
    return (uint8_t)(word >> 8 * byte);
}

OPR_KERNEL uint32_t opr_low_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (a & 0xffU) | (b & 0xffU) << 8 | (c & 0xffU) << 16 | d << 24;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "red is a pixel's low byte");

// Bytes may have any alignment.
OPR_KERNEL uint32_t opr_load_bytes(const void *pixels, size_t index)
{
    uint32_t word = 0;
    memcpy(&word, (const uint8_t *)pixels + sizeof word * index, sizeof word);
    return word;
}

OPR_KERNEL void opr_store_bytes(void *pixels, size_t index, uint32_t word)
{
    memcpy((uint8_t *)pixels + sizeof word * index, &word, sizeof word);
}

OPR_KERNEL opr_rgba opr_load_floats(const void *pixels, size_t index)
{
    return ((const opr_rgba *)pixels)[index];
}

OPR_KERNEL void opr_store_floats(void *pixels, size_t index, opr_rgba color)
{
    ((opr_rgba *)pixels)[index] = color;
}

#include "kernels/vector.h"

OPR_KERNEL float opr_load(const opr_field *field, unsigned variant, size_t index)
{
    switch (variant & OPR_VARIANT_TYPE) {
    case OPR_U8:
        return ((const uint8_t *)field->voxels)[index];
    case OPR_I16:
        return ((const int16_t *)field->voxels)[index];
    case OPR_U16:
        return ((const uint16_t *)field->voxels)[index];
    default:
        return ((const float *)field->voxels)[index];
    }
}

OPR_KERNEL size_t opr_voxel_index(const opr_field *field, int x, int y, int z)
{
    return ((size_t)z * (size_t)field->size[1] + (size_t)y) * (size_t)field->size[0] + (size_t)x;
}

OPR_KERNEL float opr_fetch_voxel(const opr_field *field, unsigned variant, int x, int y, int z)
{
    return opr_load(field, variant, opr_voxel_index(field, x, y, z));
}

// Exact where both ends are equal, so flat regions have no gradient at all.
OPR_KERNEL float opr_lerp(float a, float b, float t)
{
    return a + t * (b - a);
}

OPR_KERNEL float opr_load_between(const opr_field *field, unsigned variant, size_t index,
                                  size_t offset, float t)
{
    return opr_lerp(opr_load(field, variant, index), opr_load(field, variant, index + offset), t);
}

OPR_KERNEL float opr_fetch_smooth(const opr_field *field, unsigned variant, opr_vec3 at)
{
    const opr_vec3 p = opr_inside(field, at);
    const int x = (int)p.x, y = (int)p.y, z = (int)p.z;
    const float tx = p.x - (float)x, ty = p.y - (float)y, tz = p.z - (float)z;
    // A neighbour with no weight is not read: it may be outside the volume, or NaN.
    const size_t dx = tx > 0;
    const size_t dy = ty > 0 ? opr_voxel_index(field, 0, 1, 0) : 0;
    const size_t dz = tz > 0 ? opr_voxel_index(field, 0, 0, 1) : 0;
    const size_t i = opr_voxel_index(field, x, y, z);
    const float below = opr_lerp(opr_load_between(field, variant, i, dx, tx),
                                 opr_load_between(field, variant, i + dy, dx, tx), ty);
    const float above = opr_lerp(opr_load_between(field, variant, i + dz, dx, tx),
                                 opr_load_between(field, variant, i + dz + dy, dx, tx), ty);
    return opr_lerp(below, above, tz);
}

OPR_KERNEL float opr_fetch(const opr_field *field, unsigned variant, opr_vec3 at)
{
    if (!field->nearest)
        return opr_fetch_smooth(field, variant, at);
    const opr_vec3 p = opr_inside(field, opr_vec(at.x + 0.5F, at.y + 0.5F, at.z + 0.5F));
    return opr_fetch_voxel(field, variant, (int)p.x, (int)p.y, (int)p.z);
}

OPR_KERNEL opr_rgba opr_fetch_entry(const opr_look *look, int entry)
{
    return ((const opr_rgba *)look->entries)[entry];
}

#endif
