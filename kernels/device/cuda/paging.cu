// The small kernels around a paged march: the walks, and what fills the pool and the page tables.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/accel/macrocell.h"
#include "kernels/paging/walk.h"

// A warp has a tile of rays, which meet much the same pages.
template <bool aims>
static __global__ void walk(const __grid_constant__ opr_launch_params params,
                            unsigned long long *stalled)
{
    const int3 at = opr_thread_position();
    const int x = params.pass.pixels[0][0] + at.x, y = params.pass.pixels[1][0] + at.y;
    const bool has_stalled = x < params.pass.pixels[0][1] && y < params.pass.pixels[1][1] &&
                             opr_walk_pixel(&params, aims, x, y);
    const int count = aims ? 0 : __popc(__ballot_sync(opr_whole_warp, has_stalled));
    if (stalled && count && threadIdx.x == 0 && threadIdx.y % OPR_TILE_HEIGHT == 0)
        atomicAdd(stalled, (unsigned long long)count);
}

cudaError_t opr_cuda_walk(const opr_launch_params *params, unsigned long long *stalled,
                          cudaStream_t stream)
{
    const auto &pixels = params->pass.pixels;
    return opr_launch(params->pass.kind == OPR_PASS_AIM ? walk<true> : walk<false>,
                      dim3(pixels[0][1] - pixels[0][0], pixels[1][1] - pixels[1][0]),
                      dim3(OPR_TILE_WIDTH, 2 * OPR_TILE_HEIGHT), stream, *params, stalled);
}

template <typename T>
static __global__ void put_brick(const T *voxels, int low, int gain, opr_index_box box,
                                 cudaSurfaceObject_t pool)
{
    int3 at;
    if (!find_position(box, &at))
        return;
    T voxel = voxels[opr_index_in(&box, at.x, at.y, at.z)];
    if constexpr (sizeof(T) < sizeof(float))
        voxel = (T)((voxel - low) * gain);
    surf3Dwrite(voxel, pool, at.x * (int)sizeof(T), at.y, at.z);
}

cudaError_t opr_cuda_put_brick(const void *voxels, opr_type type, int low, int gain,
                               const opr_index_box *box, cudaSurfaceObject_t pool,
                               cudaStream_t stream)
{
    const auto as = [&](auto voxel) {
        using T = decltype(voxel);
        return launch_over(put_brick<T>, box->size, stream, static_cast<const T *>(voxels), low,
                           gain, *box, pool);
    };
    return type == OPR_U8    ? as(uint8_t{})
           : type == OPR_I16 ? as(int16_t{})
           : type == OPR_U16 ? as(uint16_t{})
                             : as(float{});
}

static __global__ void update_pages(const opr_page_update *updates, size_t count, opr_page *pages,
                                    uint32_t *states)
{
    const size_t i = opr_thread_position().x;
    if (i >= count)
        return;
    pages[updates[i].index] = updates[i].page;
    states[updates[i].index] = updates[i].state;
}

cudaError_t opr_cuda_update_pages(const opr_page_update *updates, size_t count, opr_page *pages,
                                  uint32_t *states, cudaStream_t stream)
{
    return opr_launch(update_pages, dim3((unsigned)count), dim3(128), stream, updates, count, pages,
                      states);
}
