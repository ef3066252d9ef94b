// The passes that get a volume and a transfer function ready for the marcher.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/volume/missing.h"

// `ranks` starts at zero, and ends with the ranks of the negated minimum and of the maximum. A
// third word is set if any voxel is not finite.
template <typename T>
static __global__ void find_range(const void *voxels, size_t count, unsigned *ranks)
{
    float low = FLT_MAX, high = -FLT_MAX;
    for (size_t i = opr_thread_position().x; i < count; i += (size_t)gridDim.x * blockDim.x) {
        const float value = static_cast<const T *>(voxels)[i];
        if (opr_is_finite(value)) {
            low = fminf(low, value);
            high = fmaxf(high, value);
        } else {
            ranks[2] = 1;
        }
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        low = fminf(low, __shfl_down_sync(~0U, low, lanes));
        high = fmaxf(high, __shfl_down_sync(~0U, high, lanes));
    }
    if (threadIdx.x % 32 == 0) {
        atomicMax(&ranks[0], opr_rank_of(-low));
        atomicMax(&ranks[1], opr_rank_of(high));
    }
}

cudaError_t opr_cuda_find_range(const void *voxels, size_t count, opr_type type, void *scratch,
                                opr_range *range, bool *has_missing, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? find_range<uint8_t>
                        : type == OPR_I16 ? find_range<int16_t>
                        : type == OPR_U16 ? find_range<uint16_t>
                                          : find_range<float>;
    unsigned ranks[OPR_CUDA_SCRATCH_BYTES / sizeof(unsigned)] = {0, 0, 0};
    cudaError_t result = cudaMemsetAsync(scratch, 0, sizeof ranks, stream);
    if (result == cudaSuccess)
        result = opr_launch(kernel, dim3(1 << 18), dim3(256), stream, voxels, count,
                            static_cast<unsigned *>(scratch));
    if (result == cudaSuccess)
        result = cudaMemcpyAsync(ranks, scratch, sizeof ranks, cudaMemcpyDeviceToHost, stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(stream);
    *range = {-opr_float_of_rank(ranks[0]), opr_float_of_rank(ranks[1])};
    *has_missing = ranks[2];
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

OPR_KERNEL unsigned short to_level(float x)
{
    return (unsigned short)__float2uint_rn(opr_saturate(x) * UINT16_MAX);
}

static __global__ void store_gradients(const __grid_constant__ opr_field field,
                                       cudaSurfaceObject_t gradients)
{
    const int3 at = opr_thread_position();
    if (!within(at, field.size))
        return;
    const opr_vec3 centre = opr_vec((float)at.x + 0.5F, (float)at.y + 0.5F, (float)at.z + 0.5F);
    const opr_vec3 g = opr_gradient_from_values(&field, centre);
    const float bias = field.cuda.gradient_bias, gain = field.cuda.gradient_gain;
    ushort4 texel = {to_level((g.x - bias) / gain), to_level((g.y - bias) / gain),
                     to_level((g.z - bias) / gain),
                     to_level(opr_texel<float>(field.cuda.linear, centre))};
    if (field.type == OPR_F32) {
        const auto half = [](float x) { return __half_as_ushort(__float2half_rn(x)); };
        texel = {half(g.x), half(g.y), half(g.z), 0};
    }
    surf3Dwrite(texel, gradients, at.x * OPR_CUDA_GRADIENT_BYTES, at.y, at.z);
}

cudaError_t opr_cuda_store_gradients(const opr_field *field, cudaSurfaceObject_t gradients,
                                     cudaStream_t stream)
{
    return launch_over(store_gradients, field->size, stream, *field, gradients);
}

static __global__ void find_ranges(const __grid_constant__ opr_field field, opr_range *ranges)
{
    const int3 at = opr_thread_position();
    if (within(at, field.macrocells))
        ranges[opr_macrocell_index(&field, at.x, at.y, at.z)] =
            opr_macrocell_range(&field, field.type, at.x, at.y, at.z);
}

cudaError_t opr_cuda_find_ranges(const opr_field *field, opr_range *ranges, cudaStream_t stream)
{
    return launch_over(find_ranges, field->macrocells, stream, *field, ranges);
}

// Valid voxels are marked in a first launch. The second then writes only missing ones and reads
// only valid ones, so it can work in place.
static __global__ void add_stand_ins(const __grid_constant__ opr_field field,
                                     const opr_range *ranges, bool is_marked,
                                     cudaSurfaceObject_t voxels)
{
    const int3 at = opr_thread_position();
    if (!within(at, field.size))
        return;
    const int byte = at.x * (int)sizeof(float);
    const float voxel = surf3Dread<float>(voxels, byte, at.y, at.z);
    if (!is_marked)
        surf3Dwrite(opr_marked_valid(voxel), voxels, byte, at.y, at.z);
    else if (!opr_is_finite(voxel))
        surf3Dwrite(opr_stand_in(&field, ranges, true, at.x, at.y, at.z), voxels, byte, at.y, at.z);
}

cudaError_t opr_cuda_add_stand_ins(const opr_field *field, opr_range *ranges,
                                   cudaSurfaceObject_t voxels, cudaStream_t stream)
{
    cudaError_t result = opr_cuda_find_ranges(field, ranges, stream);
    for (int pass = 0; pass < 2 && result == cudaSuccess; pass++)
        result = launch_over(add_stand_ins, field->size, stream, *field, ranges, pass == 1, voxels);
    return result;
}

static __global__ void mark(const __grid_constant__ opr_medium medium, const opr_range *ranges,
                            const uint16_t *before, uint8_t *marks)
{
    const int3 at = opr_thread_position();
    if (!within(at, medium.field.macrocells))
        return;
    const uint32_t i = opr_macrocell_index(&medium.field, at.x, at.y, at.z);
    marks[i] = opr_macrocell_mark(&medium, ranges, before, at.x, at.y, at.z);
}

static __global__ void spread(const __grid_constant__ opr_field field, int axis,
                              const uint8_t *from, uint8_t *to)
{
    const int3 at = opr_thread_position();
    if (within(at, field.macrocells))
        to[opr_macrocell_index(&field, at.x, at.y, at.z)] =
            opr_macrocell_spread(&field, from, axis, at.x, at.y, at.z);
}

static __global__ void find_octants(const __grid_constant__ opr_field field, opr_skip_maps maps)
{
    const int3 at = opr_thread_position();
    if (within(at, field.macrocells))
        maps.octants[opr_macrocell_index(&field, at.x, at.y, at.z)] =
            opr_macrocell_octant(&field, maps.to_visible, at.x, at.y, at.z);
}

// The octants are built last, so until then their memory serves as scratch.
static cudaError_t find_distances(const opr_medium *medium, const opr_skip_maps *maps,
                                  const uint16_t *before, uint8_t *distances, cudaStream_t stream)
{
    const opr_field *field = &medium->field;
    uint8_t *const buffers[2] = {maps->octants, distances};
    cudaError_t result =
        launch_over(mark, field->macrocells, stream, *medium, maps->ranges, before, buffers[0]);
    for (int axis = 0; axis < 3 && result == cudaSuccess; axis++)
        result = launch_over(spread, field->macrocells, stream, *field, axis, buffers[axis % 2],
                             buffers[1 - axis % 2]);
    return result;
}

cudaError_t opr_cuda_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps,
                                     cudaStream_t stream)
{
    cudaError_t result = find_distances(medium, maps, maps->dense_before, maps->to_dense, stream);
    if (result == cudaSuccess)
        result = find_distances(medium, maps, maps->visible_before, maps->to_visible, stream);
    if (result == cudaSuccess)
        result = launch_over(find_octants, medium->field.macrocells, stream, medium->field, *maps);
    return result;
}
