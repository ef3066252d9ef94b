// Convolution on the GPU. A block makes 32x32 pixels from a tile in shared memory, and each thread
// a column of eight, so that a value read once serves up to eight sums. A large kernel is taken in
// patches, each with a tile of its own.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/device.h"
#include "kernels/cuda/launch.h"

#include "kernels/convolve.h"

constexpr int side = 32, strip = 8, threads = side * side / strip;

// A patch is up to `patch_columns` wide and `runs` x `run` tall.
template <int patch_columns, int run, int runs>
static __global__
__launch_bounds__(threads) void convolve(const __grid_constant__ opr_filter_pass pass)
{
    constexpr int tile_width = side + patch_columns - 1, tile_height = side + run * runs - 1;
    __shared__ float4 tile[tile_height][tile_width];
    const int left = (int)blockIdx.x * side, bottom = (int)blockIdx.y * side;
    const int x = (int)threadIdx.x, y = (int)threadIdx.y * strip;
    opr_rgba sums[strip] = {};

    for (int i0 = 0; i0 < pass.columns; i0 += patch_columns)
        for (int j0 = 0; j0 < pass.rows; j0 += run * runs) {
            __syncthreads();
#pragma unroll
            for (int base = 0; base < tile_width * tile_height; base += threads) {
                const int n = base + (int)threadIdx.y * side + x;
                const int u = n % tile_width, v = n / tile_width;
                const opr_rgba c = opr_filter_read(&pass, left + i0 + u - pass.anchor_x,
                                                   bottom + j0 + v - pass.anchor_y);
                if (v < tile_height)
                    tile[v][u] = make_float4(c.r, c.g, c.b, c.a);
            }
            __syncthreads();

            for (int i = 0; i < opr_min_int(patch_columns, pass.columns - i0); i++)
                for (int j = 0; j < run * runs && j0 + j < pass.rows; j += run) {
                    float weights[run];
#pragma unroll
                    for (int w = 0; w < run; w++)
                        weights[w] = __ldg(&pass.weights[(i0 + i) * pass.padded_rows + j0 + j + w]);
#pragma unroll
                    for (int v = 0; v < strip + run - 1; v++) {
                        const float4 c = tile[y + j + v][x + i];
#pragma unroll
                        for (int w = 0; w < run; w++)
                            if (v - w >= 0 && v - w < strip)
                                opr_accumulate(&sums[v - w], {c.x, c.y, c.z, c.w}, weights[w]);
                    }
                }
        }
#pragma unroll
    for (int v = 0; v < strip; v++)
        if (left + x < pass.width && bottom + y + v < pass.height)
            opr_filter_write(&pass, left + x, bottom + y + v, sums[v]);
}

cudaError_t opr_cuda_convolve(const opr_filter_pass *pass, cudaStream_t stream)
{
    const auto kernel = pass->padded_rows == 3   ? convolve<3, 3, 1>
                        : pass->padded_rows == 5 ? convolve<5, 5, 1>
                        : pass->columns == 1     ? convolve<1, 8, 4>
                                                 : convolve<16, 8, 2>;
    const int strips = (pass->height + side - 1) / side * (side / strip);
    return opr_launch(kernel, dim3(pass->width, strips), dim3(side, side / strip), stream, *pass);
}
