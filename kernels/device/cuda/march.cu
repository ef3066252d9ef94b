// The kernels of the single-volume integrator: one for each set of features worth compiling.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

// In these, `known` holds the features that are already compile-time constants.
template <unsigned known> static opr_cuda_marcher with_general_tile(unsigned features)
{
    return features & OPR_GENERAL_FEATURES ? marcher_of<known | OPR_GENERAL_FEATURES>()
                                           : marcher_of<known>();
}

// Beside a second fetch for the gradient, the general tile renderer costs next to nothing.
template <unsigned known> static opr_cuda_marcher with_shadows(unsigned features)
{
    constexpr unsigned free = known & OPR_FEATURE_FUSED ? 0 : OPR_GENERAL_FEATURES;
    if constexpr ((known & OPR_FEATURE_SHADED) != 0)
        if (features & OPR_FEATURE_SHADOWED)
            return with_general_tile<known | free | OPR_FEATURE_SHADOWED>(features);
    return with_general_tile<known>(features);
}

template <unsigned known> static opr_cuda_marcher with_classification(unsigned features)
{
    return features & OPR_FEATURE_PREINTEGRATED
               ? with_shadows<known | OPR_FEATURE_PREINTEGRATED>(features)
               : with_shadows<known>(features);
}

template <unsigned known> static opr_cuda_marcher with_type(unsigned features)
{
    return features & OPR_FEATURE_FINITE ? with_classification<known | OPR_FEATURE_FINITE>(features)
                                         : with_classification<known>(features);
}

// Lamps cost more than anything else that could be left out.
static opr_cuda_marcher with_lamps(unsigned features)
{
    constexpr unsigned lit =
        OPR_FEATURE_LAMPS | OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR | OPR_GENERAL_FEATURES;
    return features & OPR_FEATURE_FUSED ? marcher_of<lit | OPR_FEATURE_FUSED | OPR_FEATURE_FINITE>()
           : features & OPR_FEATURE_PREINTEGRATED ? marcher_of<lit | OPR_FEATURE_PREINTEGRATED>()
                                                  : marcher_of<lit>();
}

// Only integers are fused, and a highlight hardly counts beside a second fetch.
opr_cuda_marcher opr_cuda_single_marcher(unsigned features)
{
    constexpr unsigned fused = OPR_FEATURE_SHADED | OPR_FEATURE_FUSED | OPR_FEATURE_FINITE;
    constexpr unsigned segments = fused | OPR_FEATURE_PREINTEGRATED;
    constexpr unsigned shiny = segments | OPR_FEATURE_SPECULAR;
    const opr_cuda_marcher lean =
        first_that_serves<segments, shiny, shiny | OPR_GENERAL_FEATURES>(features);
    if (features & OPR_FEATURE_PREINTEGRATED) {
        if (lean.kernel)
            return lean;
        features &= ~OPR_FEATURE_FUSED;
    }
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

cudaError_t opr_cuda_check_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(march<0>));
}
