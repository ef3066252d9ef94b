// Kernels of the multi-volume integrator for its commonest scenes: a lit volume with another, or
// with a projection.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

constexpr unsigned two = OPR_FEATURE_PAIR | OPR_FEATURE_MULTI | OPR_FEATURE_COMPOSITE |
                         OPR_FEATURE_SHADED | OPR_FEATURE_FUSED | OPR_FEATURE_COMPLETE |
                         OPR_FEATURE_FINITE;

template <unsigned known> static opr_cuda_marcher with_the_rest(unsigned features)
{
    constexpr unsigned specular = known | OPR_FEATURE_SPECULAR;
    return first_that_serves<known, specular, specular | OPR_GENERAL_FEATURES>(features |
                                                                               OPR_FEATURE_PAIR);
}

opr_cuda_marcher opr_cuda_pair_marcher(unsigned features)
{
    return features & OPR_FEATURE_PROJECTION ? with_the_rest<two | OPR_FEATURE_PROJECTION>(features)
                                             : with_the_rest<two>(features);
}
