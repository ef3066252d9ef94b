// The passes that get a volume and a transfer function ready for the marcher.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/device.h"
#include "kernels/cuda/launch.h"

#include "kernels/cells.h"
#include "kernels/shade.h"

static_assert(sizeof(opr_half4) == OPR_CUDA_ENTRY_BYTES, "the host allocates the table");

// One thread for each voxel or cell of a box.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_over(Kernel kernel, const int size[3], cudaStream_t stream,
                               Arguments... arguments)
{
    return opr_launch(kernel, dim3(size[0], size[1], size[2]), dim3(16, 4, 4), stream,
                      arguments...);
}

OPR_KERNEL bool within(int3 at, const int size[3])
{
    return at.x < size[0] && at.y < size[1] && at.z < size[2];
}

// Maps floats to unsigned integers of the same order, and back.
OPR_KERNEL unsigned rank_of(float x)
{
    const unsigned bits = opr_bits_of(x);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static float float_of_rank(unsigned rank)
{
    const unsigned bits = rank >> 31 ? rank ^ 1U << 31 : ~rank;
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// `ranks` starts at zero, and ends with the ranks of the negated minimum and of the maximum.
template <typename T>
static __global__ void find_range(const void *voxels, size_t count, unsigned *ranks)
{
    float low = FLT_MAX, high = -FLT_MAX;
    for (size_t i = opr_thread_position().x; i < count; i += (size_t)gridDim.x * blockDim.x) {
        const float value = static_cast<const T *>(voxels)[i];
        if (opr_is_finite(value)) {
            low = fminf(low, value);
            high = fmaxf(high, value);
        }
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        low = fminf(low, __shfl_down_sync(~0U, low, lanes));
        high = fmaxf(high, __shfl_down_sync(~0U, high, lanes));
    }
    if (threadIdx.x % 32 == 0) {
        atomicMax(&ranks[0], rank_of(-low));
        atomicMax(&ranks[1], rank_of(high));
    }
}

cudaError_t opr_cuda_find_range(const void *voxels, size_t count, opr_type type, void *scratch,
                                opr_range *range, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? find_range<uint8_t>
                        : type == OPR_I16 ? find_range<int16_t>
                        : type == OPR_U16 ? find_range<uint16_t>
                                          : find_range<float>;
    unsigned ranks[2] = {0, 0};
    cudaError_t result = cudaMemsetAsync(scratch, 0, sizeof ranks, stream);
    if (result == cudaSuccess)
        result = opr_launch(kernel, dim3(1 << 18), dim3(256), stream, voxels, count,
                            static_cast<unsigned *>(scratch));
    if (result == cudaSuccess)
        result = cudaMemcpyAsync(ranks, scratch, sizeof ranks, cudaMemcpyDeviceToHost, stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(stream);
    *range = {-float_of_rank(ranks[0]), float_of_rank(ranks[1])};
    return result;
}

template <typename T>
static __global__ void stretch(cudaSurfaceObject_t voxels, int3 size, int low, int gain)
{
    const int3 at = opr_thread_position();
    if (at.x >= size.x || at.y >= size.y || at.z >= size.z)
        return;
    const int byte = at.x * (int)sizeof(T);
    const int voxel = surf3Dread<T>(voxels, byte, at.y, at.z);
    surf3Dwrite((T)((voxel - low) * gain), voxels, byte, at.y, at.z);
}

cudaError_t opr_cuda_stretch(cudaSurfaceObject_t voxels, const int size[3], opr_type type, int low,
                             int gain, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? stretch<uint8_t>
                        : type == OPR_I16 ? stretch<int16_t>
                                          : stretch<uint16_t>;
    return launch_over(kernel, size, stream, voxels, make_int3(size[0], size[1], size[2]), low,
                       gain);
}

static __global__ void store_gradients(const __grid_constant__ opr_field field,
                                       cudaSurfaceObject_t gradients)
{
    const int3 at = opr_thread_position();
    if (!within(at, field.size))
        return;
    const opr_vec3 g =
        opr_gradient_from_values(&field, 0, opr_vec((float)at.x, (float)at.y, (float)at.z));
    const opr_half4 halves = opr_to_half4(g.x, g.y, g.z, 0);
    ushort4 bits;
    memcpy(&bits, static_cast<const void *>(&halves), sizeof bits);
    surf3Dwrite(bits, gradients, at.x * OPR_CUDA_GRADIENT_BYTES, at.y, at.z);
}

cudaError_t opr_cuda_store_gradients(const opr_field *field, cudaSurfaceObject_t gradients,
                                     cudaStream_t stream)
{
    return launch_over(store_gradients, field->size, stream, *field, gradients);
}

static __global__ void find_ranges(const __grid_constant__ opr_field field, opr_range *ranges)
{
    const int3 at = opr_thread_position();
    if (within(at, field.cells))
        ranges[opr_cell_index(&field, at.x, at.y, at.z)] =
            opr_cell_range(&field, 0, at.x, at.y, at.z);
}

cudaError_t opr_cuda_find_ranges(const opr_field *field, opr_range *ranges, cudaStream_t stream)
{
    return launch_over(find_ranges, field->cells, stream, *field, ranges);
}

static __global__ void pack_entries(const opr_rgba *entries, opr_half4 *packed)
{
    const int i = opr_thread_position().x;
    if (i < OPR_TABLE_ENTRIES)
        packed[i] = opr_to_half4(entries[i].r, entries[i].g, entries[i].b, entries[i].a);
}

cudaError_t opr_cuda_pack_entries(const opr_rgba *entries, void *packed, cudaStream_t stream)
{
    return opr_launch(pack_entries, dim3(OPR_TABLE_ENTRIES), dim3(256), stream, entries,
                      static_cast<opr_half4 *>(packed));
}

static __global__ void mark(const __grid_constant__ opr_medium medium, opr_cell_maps maps)
{
    const int3 at = opr_thread_position();
    if (!within(at, medium.field.cells))
        return;
    const size_t i = opr_cell_index(&medium.field, at.x, at.y, at.z);
    maps.scratch[i] = opr_cell_mark(&medium.look, maps.visible_before, maps.ranges[i]);
}

static __global__ void spread(const __grid_constant__ opr_field field, int axis,
                              const uint8_t *from, uint8_t *to)
{
    const int3 at = opr_thread_position();
    if (within(at, field.cells))
        to[opr_cell_index(&field, at.x, at.y, at.z)] =
            opr_cell_spread(&field, from, axis, at.x, at.y, at.z);
}

cudaError_t opr_cuda_find_distances(const opr_medium *medium, const opr_cell_maps *maps,
                                    cudaStream_t stream)
{
    const opr_field *field = &medium->field;
    uint8_t *const buffers[2] = {maps->scratch, maps->distances};
    cudaError_t result = launch_over(mark, field->cells, stream, *medium, *maps);
    for (int axis = 0; axis < 3 && result == cudaSuccess; axis++)
        result = launch_over(spread, field->cells, stream, *field, axis, buffers[axis % 2],
                             buffers[1 - axis % 2]);
    return result;
}
