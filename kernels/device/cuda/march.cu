// The kernels of the single-volume integrator: one for each set of features worth compiling.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

// In these, `known` holds the features that are already compile-time constants.
template <unsigned known> static marcher with_general_tile(unsigned features)
{
    return features & OPR_GENERAL_FEATURES ? marcher_of<known | OPR_GENERAL_FEATURES>()
                                           : marcher_of<known>();
}

// Beside a second fetch for the gradient, the general tile renderer costs next to nothing.
template <unsigned known> static marcher with_shadows(unsigned features)
{
    constexpr unsigned free = known & OPR_FEATURE_FUSED ? 0 : OPR_GENERAL_FEATURES;
    if constexpr ((known & OPR_FEATURE_SHADED) != 0)
        if (features & OPR_FEATURE_SHADOWED)
            return with_general_tile<known | free | OPR_FEATURE_SHADOWED>(features);
    return with_general_tile<known>(features);
}

template <unsigned known> static marcher with_classification(unsigned features)
{
    return features & OPR_FEATURE_PREINTEGRATED
               ? with_shadows<known | OPR_FEATURE_PREINTEGRATED>(features)
               : with_shadows<known>(features);
}

template <unsigned known> static marcher with_type(unsigned features)
{
    return features & OPR_FEATURE_FINITE ? with_classification<known | OPR_FEATURE_FINITE>(features)
                                         : with_classification<known>(features);
}

// Lamps cost more than anything else that could be left out.
static marcher with_lamps(unsigned features)
{
    constexpr unsigned lit =
        OPR_FEATURE_LAMPS | OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR | OPR_GENERAL_FEATURES;
    return features & OPR_FEATURE_FUSED ? marcher_of<lit | OPR_FEATURE_FUSED | OPR_FEATURE_FINITE>()
           : features & OPR_FEATURE_PREINTEGRATED ? marcher_of<lit | OPR_FEATURE_PREINTEGRATED>()
                                                  : marcher_of<lit>();
}

// Only point samples of integers are fused, and a highlight hardly counts beside a second fetch.
static marcher kernel_for(unsigned features)
{
    constexpr unsigned fused = OPR_FEATURE_SHADED | OPR_FEATURE_FUSED | OPR_FEATURE_FINITE;
    if (features & OPR_FEATURE_LAMPS)
        return with_lamps(features);
    if (features & OPR_FEATURE_FUSED)
        return features & OPR_FEATURE_SPECULAR
                   ? with_shadows<fused | OPR_FEATURE_SPECULAR>(features)
                   : with_shadows<fused>(features);
    return features & OPR_FEATURE_SHADED
               ? with_type<OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR>(features)
               : with_type<0>(features);
}

cudaError_t opr_cuda_load_marcher(unsigned features)
{
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel_for(features).kernel),
                                cudaFuncAttributeMaxDynamicSharedMemorySize, table_bytes);
}

cudaError_t opr_cuda_march(const opr_launch_params *params, unsigned features, int multiprocessors,
                           opr_cuda_band band, cudaStream_t stream)
{
    const marcher chosen = kernel_for(features);
    return opr_launch_sharing(chosen.kernel, dim3(multiprocessors * chosen.threads),
                              dim3(chosen.threads), table_bytes, stream, *params, band);
}

cudaError_t opr_cuda_check_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(march<0>));
}
