// The GPU as a device: qualifiers, arithmetic, and how a warp shares a tile.
#ifndef OPR_KERNELS_DEVICE_CUDA_DEVICE_H
#define OPR_KERNELS_DEVICE_CUDA_DEVICE_H

#include "kernels/passes.h"

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define OPR_KERNEL static __device__ __forceinline__
#define OPR_UNROLL _Pragma("unroll")
#define OPR_ROLLED _Pragma("unroll 1")
#define OPR_UNROLL_IF_COUNTED _Pragma("unroll") // where the compiler knows the count

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
#define OPR_EACH_SAMPLE(i)                                                                         \
    OPR_UNROLL                                                                                     \
    for (int i = 0; i < OPR_SPAN; i++)
#define OPR_EACH_RAY(i) for (int i = 0; i < OPR_OWN_RAYS; i++)
// NOLINTEND(bugprone-macro-parentheses)

// A thread has one ray of its warp's tile, and keeps one running sum for each colour.
enum { OPR_OWN_RAYS = 1, OPR_SUMS = 1 };
constexpr unsigned opr_whole_warp = ~0U;

// The texture units round their filter weights to eight bits.
enum { OPR_FILTERS_EXACTLY = false };

// Each kernel's set of features is a constant.
enum { OPR_COMPILES_FEATURES = true };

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

// The compiler would spend two instructions on this.
OPR_KERNEL float opr_saturated_fma(float a, float b, float c)
{
#ifdef __CUDA_ARCH__
    asm("fma.rn.ftz.sat.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
    return a;
#else
    return opr_saturate(a * b + c);
#endif
}

OPR_KERNEL float opr_floor(float x)
{
    return floorf(x);
}

// Rounds down, and clamps to 0..last.
OPR_KERNEL int opr_floor_within(float x, int last)
{
    const unsigned whole = __float2uint_rz(x);
    return (int)(whole < (unsigned)last ? whole : (unsigned)last);
}

OPR_KERNEL float opr_rsqrt(float x)
{
    return rsqrtf(x);
}

OPR_KERNEL float opr_exp2(float x)
{
    return exp2f(x);
}

OPR_KERNEL float opr_log2(float x)
{
    return __log2f(x);
}

OPR_KERNEL float opr_divide_exactly(float a, float b)
{
    return __fdiv_rn(a, b);
}

OPR_KERNEL float opr_float_of(uint32_t bits)
{
    return __uint_as_float(bits);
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

// Maps floats to unsigned integers of the same order, and back.
OPR_KERNEL unsigned opr_rank_of(float x)
{
    const unsigned bits = opr_bits_of(x);
    return bits ^ ((unsigned)((int)bits >> 31) | 1U << 31);
}

static __host__ __device__ __forceinline__ float opr_float_of_rank(unsigned rank)
{
    const unsigned bits = rank ^ ((unsigned)((int)~rank >> 31) | 1U << 31);
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

OPR_KERNEL int opr_ray_number(int)
{
    return (int)(threadIdx.x % OPR_TILE_RAYS);
}

OPR_KERNEL bool opr_tile_any(bool own)
{
    return __any_sync(opr_whole_warp, own);
}

// Whether this holds for all the rays that are running this code. They then take one branch.
OPR_KERNEL bool opr_rays_agree(bool own)
{
    return __all_sync(__activemask(), own);
}

// From one bit for each of a thread's rays to one for each of the tile's.
OPR_KERNEL uint32_t opr_tile_bits(uint32_t own)
{
    return __ballot_sync(opr_whole_warp, own);
}

// An array with an element for each of the tile's rays.
OPR_KERNEL void opr_tile_add_bits(uint32_t own[OPR_OWN_RAYS], int ray, uint32_t bits)
{
    own[0] |= ray == opr_ray_number(0) ? bits : 0;
}

OPR_KERNEL uint32_t opr_tile_get(const uint32_t own[OPR_OWN_RAYS], int ray)
{
    return __shfl_sync(opr_whole_warp, own[0], ray);
}

OPR_KERNEL float opr_tile_min(float own)
{
#if __CUDA_ARCH__ >= 800
    return opr_float_of_rank(__reduce_min_sync(opr_whole_warp, opr_rank_of(own)));
#else
    for (int lanes = OPR_TILE_RAYS / 2; lanes > 0; lanes /= 2)
        own = fminf(own, __shfl_xor_sync(opr_whole_warp, own, lanes));
    return own;
#endif
}

// For a word that other threads write too. Most rays find the bits set already, in their own
// multiprocessor's cache, which may be stale. Atomics on one word queue up, so of the threads of a
// warp that would set the same bits, only the first does.
OPR_KERNEL void opr_set_bits(uint32_t *word, uint32_t bits)
{
    if (!(~__ldca(word) & bits))
        return;
    const unsigned active = __activemask();
    const unsigned alike = __match_any_sync(active, reinterpret_cast<uintptr_t>(word)) &
                           __match_any_sync(active, bits);
    const int lane = (int)((threadIdx.y * blockDim.x + threadIdx.x) % OPR_TILE_RAYS);
    if (lane == __ffs((int)alike) - 1)
        atomicOr(word, bits);
}

OPR_KERNEL int opr_lowest_bit(uint32_t bits)
{
    return __ffs((int)bits) - 1;
}

OPR_KERNEL void opr_shift_in(float first, const float from[OPR_SPAN], float to[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i)
        to[i] = i > 0 ? from[i - 1] : first;
}

// What is left of `start` before and after each of a row of opacities.
OPR_KERNEL void opr_attenuate(float start, const float alpha[OPR_SPAN], float before[OPR_SPAN],
                              float after[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        before[i] = start;
        after[i] = start -= start * alpha[i];
    }
}

OPR_KERNEL float opr_total(const float sums[OPR_SUMS])
{
    return sums[0];
}

#endif
