// The marcher's kernel. One large block on each multiprocessor loads the transfer table once, and
// its warps take tiles from a queue.
#ifndef OPR_KERNELS_DEVICE_CUDA_MARCH_H
#define OPR_KERNELS_DEVICE_CUDA_MARCH_H

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/kernels.h"
#include "kernels/integrator/tile.h"

// The most threads in a block that leave each the registers it needs.
static __host__ __device__ constexpr unsigned block_threads(unsigned features)
{
    const bool shaded = features & OPR_FEATURE_SHADED;
    if ((features & (OPR_FEATURE_SHADOWED | OPR_FEATURE_LAMPS | OPR_FEATURE_CHANNELS)) ||
        (shaded && (features & (OPR_FEATURE_MULTI | OPR_FEATURE_CUBIC | OPR_FEATURE_TINTED))) ||
        (shaded && !(features & OPR_FEATURE_FUSED)))
        return 512;
    if (features & OPR_FEATURE_PAGED)
        return shaded ? 512 : 640;
    if (!(features & OPR_GENERAL_FEATURES))
        return shaded ? 768 : 896;
    return shaded || (features & OPR_FEATURE_PREINTEGRATED) ? 640 : 768;
}

static_assert(sizeof(opr_rgba) == sizeof(opr_sums), "either fills the shared table");
static_assert(sizeof(opr_half_entry) * OPR_TABLE_ENTRIES == OPR_CUDA_SLOT_BYTES, "it fills a slot");
static_assert(sizeof(opr_launch_params) + sizeof(opr_cuda_band) <= 4096, "CUDA 12.0 takes no more");

OPR_KERNEL void load_table(const opr_transfer_table *table, unsigned features)
{
    const void *source = table->entries;
    if (features & OPR_FEATURE_PREINTEGRATED)
        source = table->sums;
    OPR_UNROLL // so that the loads overlap
    for (unsigned first = 0; first < OPR_TABLE_ENTRIES; first += block_threads(features)) {
        const unsigned i = first + threadIdx.x;
        if (source && i < OPR_TABLE_ENTRIES)
            opr_shared_table[i] = static_cast<const int4 *>(source)[i];
    }
}

OPR_KERNEL void load_half_table(const opr_transfer_table *table)
{
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < OPR_CUDA_SLOT_BYTES / sizeof(int4); i += blockDim.x)
        reinterpret_cast<int4 *>(opr_shared_entries(table))[i] =
            static_cast<const int4 *>(table->half_entries)[i];
}

OPR_KERNEL void clear_uncovered(const opr_film *film)
{
    for (int x = (int)threadIdx.x; x < film->width; x += (int)blockDim.x)
        for (int y = (int)blockIdx.x; y < film->height; y += (int)gridDim.x)
            if (!opr_tile_is_covered(film, (int)((unsigned)x / OPR_TILE_WIDTH),
                                     (int)((unsigned)y / OPR_TILE_HEIGHT)))
                opr_clear_pixel(film, x, y);
}

// Rows are taken from the middle outwards, so that the launch ends on the quickest ones.
OPR_KERNEL int row_in_turn(unsigned turn, unsigned rows)
{
    return (int)(turn % 2 ? rows / 2 - 1 - turn / 2 : rows / 2 + turn / 2);
}

template <unsigned features>
static __global__ __launch_bounds__(block_threads(features),
                                    1) void march(const __grid_constant__ opr_launch_params params,
                                                  const opr_cuda_band band)
{
    const opr_film *film = &params.film;
    if (!opr_is_mixture(features))
        load_table(&params.media[0].table, features);
    for (int n = 0; opr_is_mixture(features) && n < params.instance_count; n++)
        if (params.media[n].table.shared_slot)
            load_half_table(&params.media[n].table);
    __syncthreads();

    // Each warp asks once too often, and the last of those requests wraps the queue back to 0.
    const unsigned columns = film->tiles[0], count = columns * band.rows;
    const unsigned last_request = count + gridDim.x * blockDim.x / OPR_TILE_RAYS - 1;
    for (;;) {
        const bool leads = opr_ray_number(0) == 0;
        const unsigned tile =
            __shfl_sync(opr_whole_warp, leads ? atomicInc(band.queue, last_request) : 0, 0);
        if (tile >= count)
            break;
        const int row = row_in_turn(band.first_row + tile / columns, film->tiles[1]);
        unsigned long long samples =
            opr_render_tile(&params, features, film->first_tile[0] + (int)(tile % columns),
                            film->first_tile[1] + row);
        if (!band.samples)
            continue;
        for (int lanes = OPR_TILE_RAYS / 2; lanes > 0; lanes /= 2)
            samples += __shfl_down_sync(opr_whole_warp, samples, lanes);
        if (leads && samples > 0)
            atomicAdd(band.samples, samples);
    }
    if (band.first_row == 0 && (!(features & OPR_FEATURE_PAGED) || opr_writes_pixels(&params.pass)))
        clear_uncovered(film); // while other warps finish their tiles
}

template <unsigned features> static opr_cuda_marcher marcher_of()
{
    return {reinterpret_cast<const void *>(march<features>), block_threads(features)};
}

// Whether a kernel has all that is asked for, and takes for granted only what is promised.
static constexpr bool serves(unsigned compiled, unsigned features)
{
    return !(features & ~compiled & ~OPR_PROMISES) && !(compiled & ~features & OPR_PROMISES);
}

// The first of some kernels that serves, or none.
template <unsigned... compiled> static opr_cuda_marcher first_that_serves(unsigned features)
{
    opr_cuda_marcher found = {};
    ((found = !found.kernel && serves(compiled, features) ? marcher_of<compiled>() : found), ...);
    return found;
}

#endif
