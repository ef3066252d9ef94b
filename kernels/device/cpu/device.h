// The CPU as a device: qualifiers, arithmetic, and vectors as wide as a span.
#ifndef OPR_KERNELS_DEVICE_CPU_DEVICE_H
#define OPR_KERNELS_DEVICE_CPU_DEVICE_H

#include "kernels/passes.h"

#include <math.h>
#include <string.h>

// Inlining is for speed alone. With sanitizers, or without optimisation, it would only make the
// marcher take minutes to compile.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define OPR_KERNEL static inline __attribute__((always_inline))
#else
#define OPR_KERNEL static inline
#endif
#define OPR_UNROLL _Pragma("GCC unroll 8")
#define OPR_ROLLED
#define OPR_UNROLL_IF_COUNTED

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
// The body becomes vector code, so whatever it calls must be free of branches and library calls.
#define OPR_EACH_SAMPLE(i) _Pragma("omp simd") for (int i = 0; i < OPR_SPAN; i++)
#define OPR_EACH_RAY(i) for (int i = 0; i < OPR_OWN_RAYS; i++)
// NOLINTEND(bugprone-macro-parentheses)

// A thread has all the rays of its tile, and keeps a running sum for each sample of a batch.
enum { OPR_OWN_RAYS = OPR_TILE_RAYS, OPR_SUMS = OPR_SPAN };

enum { OPR_FILTERS_EXACTLY = true };

// Most features are flags at run time.
enum { OPR_COMPILES_FEATURES = false };

// The compiler maps these to whatever vectors the target has.
typedef float opr_floats __attribute__((vector_size(OPR_SPAN * sizeof(float))));
typedef int32_t opr_ints __attribute__((vector_size(OPR_SPAN * sizeof(int32_t))));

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

OPR_KERNEL float opr_saturated_fma(float a, float b, float c)
{
    return opr_saturate(a * b + c);
}

// For numbers that fit an int.
OPR_KERNEL float opr_floor(float x)
{
    const float truncated = (float)(int)x;
    return truncated > x ? truncated - 1 : truncated;
}

// Rounds down, and clamps to 0..last.
OPR_KERNEL int opr_floor_within(float x, int last)
{
    return (int)opr_min(opr_max(x, 0), (float)last);
}

OPR_KERNEL float opr_rsqrt(float x)
{
    return 1 / sqrtf(x);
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

OPR_KERNEL float opr_float_of(uint32_t bits)
{
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// For x up to 0: a Taylor series about the nearest whole number.
OPR_KERNEL float opr_exp2(float x)
{
    const uint32_t bits = opr_bits_of(x), limit = opr_bits_of(-100);
    const float bounded = opr_float_of(bits < limit ? bits : limit);
    const int whole = (int)(bounded - 0.5F);
    const float y = (bounded - (float)whole) * (float)M_LN2;
    const float tail = 1 / 24.0F + y * (1 / 120.0F + y * (1 / 720.0F));
    return (1 + y * (1 + y * (0.5F + y * (1 / 6.0F + y * tail)))) *
           opr_float_of((uint32_t)(whole + 127) << 23);
}

// The series of atanh, on a mantissa between the square roots of 1/2 and 2. Zero gives -127.
OPR_KERNEL float opr_log2(float x)
{
    const int whole = (int)(opr_bits_of(x) - opr_bits_of((float)M_SQRT1_2)) >> 23;
    const float mantissa = opr_float_of(opr_bits_of(x) - ((uint32_t)whole << 23));
    const float s = (mantissa - 1) / (mantissa + 1), q = s * s;
    const float series = s * (1 + q * (1 / 3.0F + q * (1 / 5.0F + q * (1 / 7.0F))));
    return (float)whole + series * (float)(2 / M_LN2);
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

OPR_KERNEL int opr_ray_number(int own)
{
    return own;
}

OPR_KERNEL bool opr_tile_any(bool own)
{
    return own;
}

OPR_KERNEL bool opr_rays_agree(bool own)
{
    return own;
}

OPR_KERNEL uint32_t opr_tile_bits(uint32_t own)
{
    return own;
}

OPR_KERNEL void opr_tile_add_bits(uint32_t own[OPR_OWN_RAYS], int ray, uint32_t bits)
{
    own[ray] |= bits;
}

OPR_KERNEL uint32_t opr_tile_get(const uint32_t own[OPR_OWN_RAYS], int ray)
{
    return own[ray];
}

OPR_KERNEL float opr_tile_min(float own)
{
    return own;
}

// For a word that other threads write too. Most rays find the bits set already.
// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to it
OPR_KERNEL void opr_set_bits(uint32_t *word, uint32_t bits)
{
    if (~__atomic_load_n(word, __ATOMIC_RELAXED) & bits)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

OPR_KERNEL int opr_lowest_bit(uint32_t bits)
{
    return __builtin_ctz(bits);
}

OPR_KERNEL opr_floats opr_floats_at(const float from[OPR_SPAN])
{
    opr_floats lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

OPR_KERNEL void opr_put_floats(float to[OPR_SPAN], opr_floats lanes)
{
    memcpy(to, &lanes, sizeof lanes);
}

// Lanes 0 to 7 are those of `a`, and 8 to 15 those of `b`.
#ifdef __clang__
#define OPR_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define OPR_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (opr_ints){__VA_ARGS__})
#endif

OPR_KERNEL void opr_shift_in(float first, const float from[OPR_SPAN], float to[OPR_SPAN])
{
    opr_put_floats(to,
                   OPR_SHUFFLE(opr_floats_at(from), (opr_floats){first}, 8, 0, 1, 2, 3, 4, 5, 6));
}

// What is left of `start` before and after each of a row of opacities.
OPR_KERNEL void opr_attenuate(float start, const float alpha[OPR_SPAN], float before[OPR_SPAN],
                              float after[OPR_SPAN])
{
    const opr_floats ones = (opr_floats){0} + 1;
    opr_floats product = 1 - opr_floats_at(alpha);
    product *= OPR_SHUFFLE(product, ones, 8, 0, 1, 2, 3, 4, 5, 6);
    product *= OPR_SHUFFLE(product, ones, 8, 9, 0, 1, 2, 3, 4, 5);
    product *= OPR_SHUFFLE(product, ones, 8, 9, 10, 11, 0, 1, 2, 3);
    opr_put_floats(before, OPR_SHUFFLE(product, ones, 8, 0, 1, 2, 3, 4, 5, 6) * start);
    opr_put_floats(after, product * start);
}

OPR_KERNEL float opr_total(const float sums[OPR_SUMS])
{
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

#endif
