// Kernels of the single-volume integrator for common scenes that would otherwise need the
// multi-volume one. The two give the same picture, but here a ray has one path, in registers.
#include "kernels/device/cuda/kernels.h"

#include "kernels/device/cuda/march.h"

constexpr unsigned unlit = OPR_FEATURE_FINITE, general = OPR_GENERAL_FEATURES;
constexpr unsigned lit = unlit | OPR_FEATURE_SHADED | OPR_FEATURE_SPECULAR | OPR_FEATURE_FUSED;
constexpr unsigned shadowed = lit | OPR_FEATURE_SHADOWED;

// The feature in `with` is one that these kernels always use.
template <unsigned with> static opr_cuda_marcher with_lighting(unsigned features)
{
    if (!(features & OPR_FEATURE_SHADED))
        return first_that_serves<with | unlit | general>(features);
    if (features & OPR_FEATURE_SHADOWED)
        return first_that_serves<with | shadowed | general>(features);
    return first_that_serves<with | (lit & ~OPR_FEATURE_SPECULAR), with | lit,
                             with | lit | general>(features);
}

opr_cuda_marcher opr_cuda_special_marcher(unsigned features)
{
    constexpr unsigned channels = OPR_FEATURE_CHANNELS | unlit;
    if (features & OPR_FEATURE_CHANNELS)
        return first_that_serves<channels, channels | general>(features);
    if (features & OPR_FEATURE_CUBIC)
        return with_lighting<OPR_FEATURE_CUBIC>(features);
    if (features & OPR_FEATURE_TINTED)
        return with_lighting<OPR_FEATURE_TINTED>(features);
    if ((features & OPR_FEATURE_LOGARITHMIC) && !(features & OPR_FEATURE_SHADED))
        return first_that_serves<OPR_FEATURE_LOGARITHMIC | unlit | general>(features);
    return {};
}
