// The passes that get a volume and a transfer function ready for the marcher.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/volume/missing.h"

enum { SLICES_A_THREAD = 16 }; // so that few warps contend for `ranks`

// `ranks` starts at zero, and ends with the ranks of the negated minimum and of the maximum. A
// third word is set if any voxel is not finite.
template <typename T>
static __global__ void import_voxels(const char *first, longlong3 strides, opr_index_box box,
                                     cudaSurfaceObject_t voxels, unsigned *ranks)
{
    float low = FLT_MAX, high = -FLT_MAX;
    const int3 at = opr_thread_position();
#pragma unroll 8
    for (int i = 0; i < SLICES_A_THREAD; i++) {
        const int z = at.z * SLICES_A_THREAD + i;
        if (!within(make_int3(at.x, at.y, z), box.size))
            continue;
        const T voxel = __ldg(reinterpret_cast<const T *>(first + at.x * strides.x +
                                                          at.y * strides.y + z * strides.z));
        surf3Dwrite(voxel, voxels, (box.first[0] + at.x) * (int)sizeof(T), box.first[1] + at.y,
                    box.first[2] + z);
        if (opr_is_finite(voxel)) {
            low = fminf(low, voxel);
            high = fmaxf(high, voxel);
        } else {
            ranks[2] = 1;
        }
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        low = fminf(low, __shfl_down_sync(~0U, low, lanes));
        high = fmaxf(high, __shfl_down_sync(~0U, high, lanes));
    }
    if (threadIdx.x == 0 && opr_rank_of(-low) > __ldcg(&ranks[0]))
        atomicMax(&ranks[0], opr_rank_of(-low));
    if (threadIdx.x == 0 && opr_rank_of(high) > __ldcg(&ranks[1]))
        atomicMax(&ranks[1], opr_rank_of(high));
}

cudaError_t opr_cuda_import(const void *first, const int64_t strides[3], opr_type type,
                            const opr_index_box *box, cudaSurfaceObject_t voxels, void *scratch,
                            opr_range *range, bool *has_missing, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? import_voxels<uint8_t>
                        : type == OPR_I16 ? import_voxels<int16_t>
                        : type == OPR_U16 ? import_voxels<uint16_t>
                                          : import_voxels<float>;
    const dim3 threads(box->size[0], box->size[1], (box->size[2] - 1) / SLICES_A_THREAD + 1);
    unsigned ranks[OPR_CUDA_SCRATCH_BYTES / sizeof(unsigned)] = {0, 0, 0};
    cudaError_t result = cudaMemsetAsync(scratch, 0, sizeof ranks, stream);
    if (result == cudaSuccess)
        result = opr_launch(kernel, threads, dim3(32, 8), stream, static_cast<const char *>(first),
                            make_longlong3(strides[0], strides[1], strides[2]), *box, voxels,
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
static __global__ void gather(const char *first, const opr_voxel_run *runs, int longest, float *out)
{
    const int3 at = opr_thread_position();
    const opr_voxel_run run = runs[at.y];
    if (at.x < longest)
        out[at.y * longest + at.x] =
            at.x < run.length
                ? (float)*reinterpret_cast<const T *>(first + run.from + at.x * run.stride)
                : 0;
}

cudaError_t opr_cuda_gather_runs(const void *first, opr_type type, const opr_voxel_run *runs,
                                 int count, int longest, float *out, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? gather<uint8_t>
                        : type == OPR_I16 ? gather<int16_t>
                        : type == OPR_U16 ? gather<uint16_t>
                                          : gather<float>;
    return opr_launch(kernel, dim3(longest, count), dim3(128), stream,
                      static_cast<const char *>(first), runs, longest, out);
}

template <typename T>
static __global__ void stretch(cudaSurfaceObject_t voxels, opr_index_box box, int low, int gain)
{
    int3 at;
    if (!find_position(box, &at))
        return;
    const int byte = at.x * (int)sizeof(T);
    const int voxel = surf3Dread<T>(voxels, byte, at.y, at.z);
    surf3Dwrite((T)((voxel - low) * gain), voxels, byte, at.y, at.z);
}

cudaError_t opr_cuda_stretch(cudaSurfaceObject_t voxels, const opr_index_box *box, opr_type type,
                             int low, int gain, cudaStream_t stream)
{
    const auto kernel = type == OPR_U8    ? stretch<uint8_t>
                        : type == OPR_I16 ? stretch<int16_t>
                                          : stretch<uint16_t>;
    return launch_over(kernel, box->size, stream, voxels, *box, low, gain);
}

OPR_KERNEL unsigned short to_level(float x)
{
    return (unsigned short)__float2uint_rn(opr_saturate(x) * UINT16_MAX);
}

static __global__ void store_gradients(const __grid_constant__ opr_field field, opr_index_box box,
                                       opr_index_box inner, cudaSurfaceObject_t gradients)
{
    int3 at;
    if (!find_position(box, &at))
        return;
    const auto within_inner = [&](int index, int axis) {
        return (float)min(max(index, inner.first[axis]), inner.first[axis] + inner.size[axis] - 1) +
               0.5F;
    };
    const opr_vec3 centre =
        opr_vec(within_inner(at.x, 0), within_inner(at.y, 1), within_inner(at.z, 2));
    const opr_vec3 g = opr_gradient_from_values(&field, 0, centre);
    const float bias = field.cuda.gradient_bias, gain = field.cuda.gradient_gain;
    ushort4 texel = {to_level((g.x - bias) / gain), to_level((g.y - bias) / gain),
                     to_level((g.z - bias) / gain),
                     to_level(opr_texel<float>(field.cuda.linear, centre))};
    if (field.type == OPR_F32) {
        const auto half = [](float x) { return __half_as_ushort(__float2half_rn(x)); };
        texel = {half(g.x), half(g.y), half(g.z), 0};
    }
    surf3Dwrite(texel, gradients, at.x * OPR_GRADIENT_BYTES, at.y, at.z);
}

cudaError_t opr_cuda_store_gradients(const opr_field *field, const opr_index_box *box,
                                     const opr_index_box *inner, cudaSurfaceObject_t gradients,
                                     cudaStream_t stream)
{
    return launch_over(store_gradients, box->size, stream, *field, *box, *inner, gradients);
}

static __global__ void find_ranges(const __grid_constant__ opr_field field, opr_index_box box,
                                   opr_range *ranges)
{
    int3 at;
    if (find_position(box, &at))
        ranges[opr_macrocell_index(&field, at.x, at.y, at.z)] =
            opr_macrocell_range(&field, field.type, at.x, at.y, at.z);
}

cudaError_t opr_cuda_find_ranges(const opr_field *field, const opr_index_box *macrocells,
                                 opr_range *ranges, cudaStream_t stream)
{
    return launch_over(find_ranges, macrocells->size, stream, *field, *macrocells, ranges);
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

cudaError_t opr_cuda_add_stand_ins(const opr_field *field, const opr_range *ranges,
                                   cudaSurfaceObject_t voxels, cudaStream_t stream)
{
    cudaError_t result = cudaSuccess;
    for (int pass = 0; pass < 2 && result == cudaSuccess; pass++)
        result = launch_over(add_stand_ins, field->size, stream, *field, ranges, pass == 1, voxels);
    return result;
}

static __global__ void halve_entries(const opr_rgba *entries, opr_half_entry *halves)
{
    const int i = opr_thread_position().x;
    halves[i] = {__floats2half2_rn(entries[i].r, entries[i].g),
                 __floats2half2_rn(entries[i].b, entries[i].a / opr_half_alpha_unit)};
}

cudaError_t opr_cuda_halve_entries(const opr_rgba *entries, void *halves, cudaStream_t stream)
{
    return opr_launch(halve_entries, dim3(OPR_TABLE_ENTRIES), dim3(256), stream, entries,
                      static_cast<opr_half_entry *>(halves));
}

static __global__ void mark(const __grid_constant__ opr_medium medium,
                            const __grid_constant__ opr_skip_maps maps, const uint16_t *before)
{
    int3 at;
    if (find_position(maps.marked, &at))
        maps.scratch[0][opr_index_in(&maps.marked, at.x, at.y, at.z)] =
            opr_macrocell_mark(&medium, maps.ranges, before, at.x, at.y, at.z);
}

static __global__ void spread(const __grid_constant__ opr_field field,
                              const __grid_constant__ opr_skip_maps maps, uint8_t *map, int axis)
{
    int3 at;
    if (find_position(axis == 2 ? maps.changed : maps.marked, &at))
        opr_spread_pass(&field, &maps, map, axis, at.x, at.y, at.z);
}

static __global__ void find_octants(const __grid_constant__ opr_field field, opr_skip_maps maps)
{
    int3 at;
    if (find_position(maps.changed, &at))
        maps.octants[opr_macrocell_index(&field, at.x, at.y, at.z)] =
            opr_macrocell_octant(&field, maps.to_visible, at.x, at.y, at.z);
}

static cudaError_t find_distances(const opr_medium *medium, const opr_skip_maps *maps,
                                  const uint16_t *before, uint8_t *map, cudaStream_t stream)
{
    cudaError_t result = launch_over(mark, maps->marked.size, stream, *medium, *maps, before);
    for (int axis = 0; axis < 3 && result == cudaSuccess; axis++)
        result = launch_over(spread, maps->marked.size, stream, medium->field, *maps, map, axis);
    return result;
}

cudaError_t opr_cuda_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps,
                                     cudaStream_t stream)
{
    cudaError_t result = find_distances(medium, maps, maps->dense_before, maps->to_dense, stream);
    if (result == cudaSuccess)
        result = find_distances(medium, maps, maps->visible_before, maps->to_visible, stream);
    if (result == cudaSuccess)
        result = launch_over(find_octants, maps->changed.size, stream, medium->field, *maps);
    return result;
}
