// Makes one volume of several channels, for integrator/channels.h.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/fetch.h"
#include "kernels/device/cuda/launch.h"

#include "kernels/accel/macrocell.h"

template <typename Texel> static __global__ void pack(const opr_cuda_packing packing)
{
    using Level = decltype(Texel::x);
    constexpr int channels = sizeof(Texel) / sizeof(Level);
    constexpr float top = sizeof(Level) == 1 ? UINT8_MAX : UINT16_MAX;
    int3 at;
    if (!find_position(packing.box, &at))
        return;
    const opr_vec3 centre = opr_vec((float)at.x + 0.5F, (float)at.y + 0.5F, (float)at.z + 0.5F);
    Level levels[channels] = {};
    OPR_UNROLL
    for (int n = 0; n < channels; n++)
        if (n < packing.count)
            levels[n] = (Level)__float2uint_rn(opr_texel<float>(packing.sources[n], centre) * top);
    Texel texel;
    memcpy(&texel, levels, sizeof texel);
    surf3Dwrite(texel, packing.texels, at.x * (int)sizeof texel, at.y, at.z);
}

cudaError_t opr_cuda_pack_channels(const opr_cuda_packing *packing, cudaStream_t stream)
{
    const bool is_pair = packing->count == 2;
    const auto kernel = packing->type == OPR_U8 ? (is_pair ? pack<uchar2> : pack<uchar4>)
                                                : (is_pair ? pack<ushort2> : pack<ushort4>);
    return launch_over(kernel, packing->box.size, stream, *packing);
}

static __global__ void unite(const __grid_constant__ opr_launch_params params, uint8_t *maps)
{
    const opr_field *field = &params.media[0].field;
    const int3 at = opr_thread_position();
    if (!within(at, field->macrocells))
        return;
    const size_t index = opr_macrocell_index(field, at.x, at.y, at.z);
    int to_visible = OPR_MAX_DISTANCE, to_dense = OPR_MAX_DISTANCE, octants = 0;
    for (int n = 0; n < params.instance_count; n++) {
        to_visible = opr_min_int(to_visible, params.media[n].to_visible[index]);
        to_dense = opr_min_int(to_dense, params.media[n].to_dense[index]);
        octants |= params.media[n].octants[index];
    }
    const size_t count = (size_t)field->macrocells[0] * field->macrocells[1] * field->macrocells[2];
    maps[index] = (uint8_t)to_visible;
    maps[count + index] = (uint8_t)to_dense;
    maps[2 * count + index] = (uint8_t)octants;
}

cudaError_t opr_cuda_unite_skip_maps(const opr_launch_params *params, uint8_t *maps,
                                     cudaStream_t stream)
{
    return launch_over(unite, params->media[0].field.macrocells, stream, *params, maps);
}
