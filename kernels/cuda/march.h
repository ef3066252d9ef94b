// The marcher's kernel. One large block on each multiprocessor loads the transfer table once, and
// its warps take tiles from a queue.
#ifndef OPR_KERNELS_CUDA_MARCH_H
#define OPR_KERNELS_CUDA_MARCH_H

#include "kernels/cuda/fetch.h"
#include "kernels/cuda/launch.h"
#include "kernels/tile.h"

// The most that leave a thread the registers it needs.
static __host__ __device__ constexpr unsigned block_threads(unsigned variant)
{
    if ((variant & OPR_VARIANT_SHADOWED) ||
        ((variant & OPR_VARIANT_SHADED) && !(variant & OPR_VARIANT_FUSED)))
        return 512;
    const unsigned lean = variant & (OPR_VARIANT_SHADED | OPR_VARIANT_PREINTEGRATED) ? 768 : 896;
    return variant & OPR_VARIANT_EXTRAS ? lean - 128 : lean;
}

// The entries, or the sums.
constexpr size_t table_bytes = OPR_TABLE_ENTRIES * sizeof(opr_sums);
static_assert(sizeof(opr_rgba) == sizeof(opr_sums), "either fills it");

OPR_KERNEL void load_table(const opr_look *look, unsigned variant)
{
    const void *table = look->entries;
    if (variant & OPR_VARIANT_PREINTEGRATED)
        table = look->sums;
    for (unsigned i = threadIdx.x; table && i < table_bytes / sizeof(int4); i += blockDim.x)
        opr_shared_table[i] = static_cast<const int4 *>(table)[i];
}

OPR_KERNEL void clear_uncovered(const opr_film *film)
{
    for (int x = (int)threadIdx.x; x < film->width; x += (int)blockDim.x)
        for (int y = (int)blockIdx.x; y < film->height; y += (int)gridDim.x)
            if (!opr_tile_is_covered(film, (int)((unsigned)x / OPR_TILE_WIDTH),
                                     (int)((unsigned)y / OPR_TILE_HEIGHT)))
                opr_clear_pixel(film, x, y);
}

// Rows are taken from the middle outwards, so that the frame ends on the quickest ones.
OPR_KERNEL int row_in_turn(unsigned turn, unsigned rows)
{
    return (int)(turn % 2 ? rows / 2 - 1 - turn / 2 : rows / 2 + turn / 2);
}

template <unsigned variant>
static __global__ __launch_bounds__(block_threads(variant),
                                    1) void march(const __grid_constant__ opr_frame frame,
                                                  unsigned *queue, unsigned long long *total)
{
    const opr_film *film = &frame.film;
    if (!(variant & OPR_VARIANT_MIXTURE))
        load_table(&frame.medium.look, variant);
    __syncthreads();

    // Each warp asks once too often, and the last of those requests wraps the queue back to 0.
    const unsigned columns = film->tiles[0], rows = film->tiles[1];
    const unsigned last_request = columns * rows + gridDim.x * blockDim.x / OPR_TILE_RAYS - 1;
    for (;;) {
        const bool leads = opr_ray_number(0) == 0;
        const unsigned tile =
            __shfl_sync(opr_whole_warp, leads ? atomicInc(queue, last_request) : 0, 0);
        if (tile >= columns * rows)
            break;
        unsigned long long samples =
            opr_render_tile(&frame, variant, film->first_tile[0] + (int)(tile % columns),
                            film->first_tile[1] + row_in_turn(tile / columns, rows));
        if (!total)
            continue;
        for (int lanes = OPR_TILE_RAYS / 2; lanes > 0; lanes /= 2)
            samples += __shfl_down_sync(opr_whole_warp, samples, lanes);
        if (leads && samples > 0)
            atomicAdd(total, samples);
    }
    if (!(variant & OPR_VARIANT_EXTRAS) || !frame.leg.kind)
        clear_uncovered(film); // while other warps finish their tiles
}

typedef struct marcher {
    void (*kernel)(opr_frame, unsigned *, unsigned long long *);
    unsigned threads;
} marcher;

template <unsigned variant> static marcher marcher_of()
{
    return {march<variant>, block_threads(variant)};
}

#endif
