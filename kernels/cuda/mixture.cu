// The marchers for mixtures. One can draw anything; the others leave out what common scenes lack.
#include "kernels/cuda/kernels.h"

#include "kernels/cuda/march.h"

constexpr unsigned always = OPR_VARIANT_MIXTURE | OPR_VARIANT_EXTRAS;
constexpr unsigned lighting = OPR_VARIANT_SHADED | OPR_VARIANT_GLOSSY | OPR_VARIANT_SHADOWED;

constexpr unsigned projections = always | OPR_VARIANT_PROJECTED;
constexpr unsigned unlit = always | OPR_VARIANT_MATTER;
constexpr unsigned lit = unlit | lighting | OPR_VARIANT_PAINTED;
constexpr unsigned anything =
    always | lighting | OPR_VARIANT_PREINTEGRATED | OPR_VARIANTS_OF_MIXTURES;

static marcher kernel_for(unsigned variant)
{
    const auto fits = [&](unsigned features) {
        return !(variant & ~(features | OPR_VARIANT_FINITE));
    };
    return fits(projections) ? marcher_of<projections>()
           : fits(unlit)     ? marcher_of<unlit>()
           : fits(lit)       ? marcher_of<lit>()
                             : marcher_of<anything>();
}

cudaError_t opr_cuda_march_mixture(const opr_frame *frame, unsigned variant, int multiprocessors,
                                   unsigned *queue, unsigned long long *samples,
                                   cudaStream_t stream)
{
    const marcher chosen = kernel_for(variant);
    return opr_launch(chosen.kernel, dim3(multiprocessors * chosen.threads), dim3(chosen.threads),
                      stream, *frame, queue, samples);
}
