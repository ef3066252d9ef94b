// Convolution on the GPU. A block makes 32x32 pixels from a tile in shared memory, and each thread
// a column of eight, so that a value read once serves up to eight sums. A large kernel is taken in
// patches, each with a tile of its own.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/device.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/film/convolve.h"

constexpr int side = 32, strip = 8, warps = side / strip, threads = side * warps;

// Each thread loads down its own column, which makes for little index arithmetic; the few columns
// beyond the block's are shared out afterwards. Reading is safe anywhere, so only stores are
// guarded and no load waits on a branch.
template <int width, int height>
OPR_KERNEL void load_tile(const opr_filter_pass *pass, opr_pass_kind kind, int left, int bottom,
                          float4 *tile)
{
    const auto load = [&](int x, int y) {
        const opr_rgba c = opr_filter_read(pass, kind, left + x, bottom + y);
        if (y < height)
            tile[y * width + x] = make_float4(c.r, c.g, c.b, c.a);
    };
#pragma unroll
    for (int y = 0; y < height; y += warps)
        load((int)threadIdx.x, y + (int)(threadIdx.y % warps));
    constexpr unsigned extra = width - side;
    if constexpr (extra > 0) {
#pragma unroll
        for (unsigned base = 0; base < extra * height; base += threads) {
            const unsigned n = base + threadIdx.y * side + threadIdx.x;
            load((int)(side + n % extra), (int)(n / extra));
        }
    }
}

// Adds `run` weights of one column to a thread's sums. `column` is the tile under the first of
// them.
template <int run, int stride>
OPR_KERNEL void add_run(const float4 *column, const float *weights, opr_rgba sums[strip])
{
    float held[run];
#pragma unroll
    for (int w = 0; w < run; w++)
        held[w] = __ldg(&weights[w]);
#pragma unroll
    for (int v = 0; v < strip + run - 1; v++) {
        const float4 c = column[v * stride];
#pragma unroll
        for (int w = 0; w < run; w++)
            if (v - w >= 0 && v - w < strip)
                opr_accumulate(&sums[v - w], {c.x, c.y, c.z, c.w}, held[w]);
    }
}

template <bool with_original>
OPR_KERNEL void write_strip(const opr_filter_pass *pass, opr_pass_kind kind, int x, int y,
                            const opr_rgba sums[strip])
{
    const int rows = x < pass->width ? pass->height - y : 0;
#pragma unroll
    for (int v = 0; v < strip; v++)
        if (v < rows)
            opr_filter_write(pass, kind, with_original, x, y + v, sums[v]);
}

// A patch is up to `columns` wide and `runs` x `run` tall.
template <opr_pixel_format format, bool transposed, int columns, int run, int runs>
static __global__
__launch_bounds__(threads) void convolve(const __grid_constant__ opr_filter_pass pass)
{
    constexpr int width = side + columns - 1, height = side + run * runs - 1;
    constexpr opr_pass_kind kind = {format, transposed};
    __shared__ float4 tile[width * height];
    const int left = (int)blockIdx.x * side, bottom = (int)blockIdx.y * side;
    const int x = (int)threadIdx.x, y = (int)threadIdx.y * strip;
    const int rows = runs > 1 ? pass.padded_rows : run;
    opr_rgba sums[strip] = {};

    for (int i0 = 0; i0 < (transposed ? 1 : pass.columns); i0 += columns)
        for (int j0 = 0; j0 < rows; j0 += run * runs) {
            if (i0 > 0 || j0 > 0)
                __syncthreads();
            load_tile<width, height>(&pass, kind, left + i0 - pass.anchor_x,
                                     bottom + j0 - pass.anchor_y, tile);
            __syncthreads();
            for (int i = 0; i < columns && i0 + i < pass.columns; i++)
                for (int j = 0; j < run * runs && j0 + j < rows; j += run)
                    add_run<run, width>(&tile[(y + j) * width + x + i],
                                        &pass.weights[(i0 + i) * rows + j0 + j], sums);
        }
    if (pass.original)
        write_strip<true>(&pass, kind, left + x, bottom + y, sums);
    else
        write_strip<false>(&pass, kind, left + x, bottom + y, sums);
}

// A small kernel on bytes has so few sums that a tile of floats would cost more to fill and read.
// Here the tile stays packed, and each thread makes a strip four pixels wide.
constexpr int quad_rows = 4, quad_width = 4 * side, quad_height = quad_rows * warps;

// A byte's bits, read as a float, are exactly that byte times 2^-149. So converting takes only the
// instruction that picks the byte out, and the weights make up most of the factor. This file is
// compiled without flushing such small numbers to zero.
constexpr float weight_gain = 0x1p100F, sum_gain = 0x1p49F / 255;

OPR_KERNEL opr_rgba unpack_tiny(uint32_t word)
{
    const auto byte = [=](unsigned i) {
        return __uint_as_float(__byte_perm(word, 0, 0x4440U + i));
    };
    return opr_color(byte(0), byte(1), byte(2), byte(3));
}

template <int size>
static __global__
__launch_bounds__(threads) void convolve_packed(const __grid_constant__ opr_filter_pass pass)
{
    constexpr int width = quad_width + 4, height = quad_height + size - 1;
    __shared__ __align__(16) uint32_t tile[height][width];
    const int left = (int)blockIdx.x * quad_width, bottom = (int)blockIdx.y * quad_height;
    const auto load = [&](int x, int y) {
        const unsigned i =
            opr_filter_index(&pass, left + x - pass.anchor_x, bottom + y - pass.anchor_y);
        return __ldg(static_cast<const uint32_t *>(pass.source) + i);
    };
    const unsigned n = (threadIdx.y * side + threadIdx.x) % threads;
#pragma unroll
    for (int y = 0; y < height; y++)
        tile[y][n] = load((int)n, y);
    for (unsigned i = n; i < 4 * height; i += threads)
        tile[i / 4][quad_width + i % 4] = load((int)(quad_width + i % 4), (int)(i / 4));
    float weights[size][size];
#pragma unroll
    for (int i = 0; i < size * size; i++)
        weights[i / size][i % size] = __ldg(&pass.weights[i]) * weight_gain; // 0 past the end
    __syncthreads();

    const int x = (int)threadIdx.x * 4, y = (int)threadIdx.y * quad_rows;
    opr_rgba sums[quad_rows][4] = {};
#pragma unroll
    for (int v = 0; v < quad_rows + size - 1; v++) {
        const uint4 *row = reinterpret_cast<const uint4 *>(&tile[y + v][x]);
        const uint4 a = row[0], b = row[1];
        const uint32_t words[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
#pragma unroll
        for (int tap = 0; tap < size * size * 4; tap++) {
            const int i = tap / 4 / size, j = tap / 4 % size, u = tap % 4;
            if (v - j >= 0 && v - j < quad_rows)
                opr_accumulate(&sums[v - j][u], unpack_tiny(words[u + i]), weights[i][j]);
        }
        const int done = v - (size - 1);
        if (done < 0)
            continue;
        const auto pack = [&](int u) { return opr_pack_pixel(sums[done][u], sum_gain); };
        const uint4 quad = make_uint4(pack(0), pack(1), pack(2), pack(3));
        const unsigned index = (unsigned)(bottom + y + done) * pass.width + left + x;
        if (left + x < pass.width && bottom + y + done < pass.height)
            static_cast<uint4 *>(pass.pixels)[index / 4] = quad;
    }
}

static bool suits_packed(const opr_filter_pass *pass)
{
    return pass->source_format == OPR_PIXEL_RGBA8 && !pass->transposed && !pass->original &&
           pass->padded_rows <= 5 && pass->columns <= pass->padded_rows && pass->width % 4 == 0 &&
           reinterpret_cast<uintptr_t>(pass->pixels) % sizeof(uint4) == 0;
}

template <opr_pixel_format format> static auto kernel_for(const opr_filter_pass *pass)
{
    const int rows = pass->padded_rows;
    if (pass->transposed)
        return rows == 3   ? convolve<format, true, 1, 3, 1>
               : rows == 5 ? convolve<format, true, 1, 5, 1>
                           : convolve<format, true, 1, 8, 4>;
    return rows == 3   ? convolve<format, false, 3, 3, 1>
           : rows == 5 ? convolve<format, false, 5, 5, 1>
                       : convolve<format, false, 16, 8, 2>;
}

cudaError_t opr_cuda_convolve(const opr_filter_pass *pass, cudaStream_t stream)
{
    if (suits_packed(pass))
        return opr_launch(pass->padded_rows == 3 ? convolve_packed<3> : convolve_packed<5>,
                          dim3(pass->width / 4, (pass->height + quad_rows - 1) / quad_rows),
                          dim3(side, warps), stream, *pass);
    const auto kernel = pass->source_format == OPR_PIXEL_RGBA8
                            ? kernel_for<OPR_PIXEL_RGBA8>(pass)
                            : kernel_for<OPR_PIXEL_RGBA32F>(pass);
    const int strips = (pass->height + side - 1) / side * warps;
    return opr_launch(kernel, dim3(pass->width, strips), dim3(side, warps), stream, *pass);
}
