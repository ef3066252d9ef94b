// The kernels of the multi-volume integrator. One can draw anything; the others leave out what
// common scenes lack.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

constexpr unsigned always = OPR_FEATURE_MULTI | OPR_GENERAL_FEATURES;
constexpr unsigned complete = OPR_FEATURE_COMPLETE | OPR_FEATURE_FINITE;
constexpr unsigned phong = OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR;
constexpr unsigned tints = OPR_FEATURE_TINTED | OPR_FEATURE_COLORED;

constexpr unsigned projection = always | OPR_FEATURE_PROJECTION;
constexpr unsigned projections = projection | OPR_FEATURE_PROJECTIONS;
constexpr unsigned unlit = always | OPR_FEATURE_COMPOSITE;
constexpr unsigned fused = unlit | phong | OPR_FEATURE_FUSED | complete;
constexpr unsigned lit = unlit | phong | OPR_FEATURE_SHADOWED | tints;
constexpr unsigned in_engine = OPR_FEATURE_LAMPS | OPR_FEATURE_TURNED;
constexpr unsigned anything = lit | in_engine | OPR_FEATURE_PREINTEGRATED | OPR_MULTI_FEATURES;
constexpr unsigned still = anything & ~in_engine;

opr_cuda_marcher opr_cuda_multi_marcher(unsigned features)
{
    return first_that_serves<projections | complete, projections, unlit | complete, unlit,
                             unlit | projection | complete, fused, fused | projection,
                             fused | projection | OPR_FEATURE_SHADOWED, lit | complete, lit,
                             still & ~OPR_FEATURE_SHELLS, still, lit | in_engine, anything>(
        features);
}
