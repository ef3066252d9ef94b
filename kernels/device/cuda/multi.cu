// The kernels of the multi-volume integrator. One can draw anything; the others leave out what
// common scenes lack.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

constexpr unsigned always = OPR_FEATURE_MULTI | OPR_GENERAL_FEATURES;
constexpr unsigned lighting = OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR | OPR_FEATURE_SHADOWED;

constexpr unsigned projections = always | OPR_FEATURE_PROJECTION;
constexpr unsigned unlit = always | OPR_FEATURE_COMPOSITE;
constexpr unsigned lit = unlit | lighting | OPR_FEATURE_TINTED;
constexpr unsigned in_engine = OPR_FEATURE_LAMPS | OPR_FEATURE_TURNED;
constexpr unsigned anything =
    always | lighting | in_engine | OPR_FEATURE_PREINTEGRATED | OPR_MULTI_FEATURES;
constexpr unsigned still = anything & ~in_engine;
constexpr unsigned no_shells = still & ~OPR_FEATURE_SHELLS;

template <unsigned known> static marcher with_completeness(unsigned features)
{
    return features & OPR_FEATURE_COMPLETE ? marcher_of<known | OPR_FEATURE_COMPLETE>()
                                           : marcher_of<known>();
}

static marcher kernel_for(unsigned features)
{
    const auto fits = [&](unsigned compiled) {
        return !(features & ~(compiled | OPR_FEATURE_FINITE | OPR_FEATURE_COMPLETE));
    };
    return fits(projections)       ? with_completeness<projections>(features)
           : fits(unlit)           ? with_completeness<unlit>(features)
           : fits(lit)             ? with_completeness<lit>(features)
           : fits(no_shells)       ? marcher_of<no_shells>()
           : fits(still)           ? marcher_of<still>()
           : fits(lit | in_engine) ? marcher_of<lit | in_engine>()
                                   : marcher_of<anything>();
}

cudaError_t opr_cuda_march_multi(const opr_launch_params *params, unsigned features,
                                 int multiprocessors, opr_cuda_band band, cudaStream_t stream)
{
    const marcher chosen = kernel_for(features);
    return opr_launch(chosen.kernel, dim3(multiprocessors * chosen.threads), dim3(chosen.threads),
                      stream, *params, band);
}
