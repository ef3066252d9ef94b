// The marcher's entry point on the GPU: one thread a pixel.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/device.h"
#include "kernels/cuda/launch.h"
#include "kernels/pixel.h"

// A warp covers 8x4 pixels. Its rays then share cache lines and finish at about the same time.
constexpr unsigned block_width = 8, block_height = 16;

template <unsigned variant>
static __global__
__launch_bounds__(block_width *block_height) void march(const __grid_constant__ opr_frame frame,
                                                        unsigned long long *total)
{
    const int3 at = opr_thread_position();
    int samples = 0;
    if (at.x < frame.film.width && at.y < frame.film.height)
        samples = opr_render_pixel(&frame, variant, at.x, at.y);
    if (!total)
        return;
    for (int lanes = 16; lanes > 0; lanes /= 2)
        samples += __shfl_down_sync(~0U, samples, lanes);
    if (samples > 0 && (threadIdx.y * block_width + threadIdx.x) % 32 == 0)
        atomicAdd(total, (unsigned long long)samples);
}

// In these, `known` is the part of the variant that is already a compile-time constant.
template <unsigned known> static auto with_extras(unsigned variant)
{
    return variant & OPR_VARIANT_EXTRAS ? march<known | OPR_VARIANT_EXTRAS> : march<known>;
}

template <unsigned known> static auto with_gradients(unsigned variant)
{
    return variant & OPR_VARIANT_STORED_GRADIENTS
               ? with_extras<known | OPR_VARIANT_STORED_GRADIENTS>(variant)
               : with_extras<known>(variant);
}

cudaError_t opr_cuda_march(const opr_frame *frame, unsigned variant, unsigned long long *samples,
                           cudaStream_t stream)
{
    auto kernel = with_extras<0>(variant);
    if (variant & OPR_VARIANT_GRADIENT_OPACITY)
        kernel = with_gradients<OPR_VARIANT_SHADED | OPR_VARIANT_GRADIENT_OPACITY>(variant);
    else if (variant & OPR_VARIANT_SHADED)
        kernel = with_gradients<OPR_VARIANT_SHADED>(variant);
    return opr_launch(kernel, dim3(frame->film.width, frame->film.height),
                      dim3(block_width, block_height), stream, *frame, samples);
}

cudaError_t opr_cuda_check_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(march<0>));
}
