// The marchers for scenes that are paged. No other kernel has any code for that.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

constexpr unsigned always = OPR_FEATURE_PAGED | OPR_GENERAL_FEATURES;
constexpr unsigned phong = OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR;
constexpr unsigned complete = OPR_FEATURE_COMPLETE | OPR_FEATURE_FINITE;

// The single-volume integrator uses every feature that it is compiled with. The two quickest
// kernels also come without the general features, which would cost them a twentieth.
opr_cuda_marcher opr_cuda_paged_single_marcher(unsigned features)
{
    constexpr unsigned lean = OPR_FEATURE_PAGED | complete, fused = phong | OPR_FEATURE_FUSED;
    constexpr unsigned points = always | complete, segments = points | OPR_FEATURE_PREINTEGRATED;
    return features & OPR_FEATURE_PREINTEGRATED
               ? first_that_serves<segments, segments | phong>(features)
               : first_that_serves<lean, points, lean | fused, points | fused, points | phong>(
                     features);
}

opr_cuda_marcher opr_cuda_paged_multi_marcher(unsigned features)
{
    constexpr unsigned multi = always | OPR_FEATURE_MULTI;
    constexpr unsigned unlit = multi | complete | OPR_FEATURE_COMPOSITE;
    return first_that_serves<multi | complete | OPR_FEATURE_PROJECTION | OPR_FEATURE_PROJECTIONS,
                             unlit, unlit | phong | OPR_FEATURE_SHADOWED | OPR_FEATURE_TINTED,
                             multi | (OPR_SAMPLING_FEATURES & ~OPR_PROMISES) | OPR_MULTI_FEATURES>(
        features);
}
