// The marchers for one volume of matter. Each variant is a kernel of its own.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/march.h"

// In these, `known` is the part of the variant that is already a compile-time constant.
template <unsigned known> static marcher with_extras(unsigned variant)
{
    return variant & OPR_VARIANT_EXTRAS ? marcher_of<known | OPR_VARIANT_EXTRAS>()
                                        : marcher_of<known>();
}

// Beside a second fetch for the gradient, extras hardly count.
template <unsigned known> static marcher with_shadows(unsigned variant)
{
    constexpr unsigned free = known & OPR_VARIANT_FUSED ? 0 : OPR_VARIANT_EXTRAS;
    if constexpr ((known & OPR_VARIANT_SHADED) != 0)
        if (variant & OPR_VARIANT_SHADOWED)
            return with_extras<known | free | OPR_VARIANT_SHADOWED>(variant);
    return with_extras<known>(variant);
}

template <unsigned known> static marcher with_classification(unsigned variant)
{
    return variant & OPR_VARIANT_PREINTEGRATED
               ? with_shadows<known | OPR_VARIANT_PREINTEGRATED>(variant)
               : with_shadows<known>(variant);
}

template <unsigned known> static marcher with_type(unsigned variant)
{
    return variant & OPR_VARIANT_FINITE ? with_classification<known | OPR_VARIANT_FINITE>(variant)
                                        : with_classification<known>(variant);
}

// Only point samples of integers are fused, and a highlight hardly counts beside a second fetch.
static marcher kernel_for(unsigned variant)
{
    constexpr unsigned fused = OPR_VARIANT_SHADED | OPR_VARIANT_FUSED | OPR_VARIANT_FINITE;
    if (variant & OPR_VARIANT_FUSED)
        return variant & OPR_VARIANT_GLOSSY ? with_shadows<fused | OPR_VARIANT_GLOSSY>(variant)
                                            : with_shadows<fused>(variant);
    return variant & OPR_VARIANT_SHADED
               ? with_type<OPR_VARIANT_SHADED | OPR_VARIANT_GLOSSY>(variant)
               : with_type<0>(variant);
}

cudaError_t opr_cuda_load_marcher(unsigned variant)
{
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel_for(variant).kernel),
                                cudaFuncAttributeMaxDynamicSharedMemorySize, table_bytes);
}

cudaError_t opr_cuda_march(const opr_frame *frame, unsigned variant, int multiprocessors,
                           unsigned *queue, unsigned long long *samples, cudaStream_t stream)
{
    const marcher chosen = kernel_for(variant);
    return opr_launch_sharing(chosen.kernel, dim3(multiprocessors * chosen.threads),
                              dim3(chosen.threads), table_bytes, stream, *frame, queue, samples);
}

cudaError_t opr_cuda_check_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(march<0>));
}
