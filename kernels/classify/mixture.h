// Media that overlap. Their optical depths add up and weigh their colours, as for a mixture of
// particles:
//
//     tau = sum of tau_n        alpha = 1 - 2^-tau        colour = sum of tau_n colour_n / tau
//
// So none comes before another. While it is gathered, a mixture is a batch that holds those sums,
// with tau in place of alpha.
#ifndef OPR_KERNELS_CLASSIFY_MIXTURE_H
#define OPR_KERNELS_CLASSIFY_MIXTURE_H

#include "kernels/classify/opacity.h"

OPR_KERNEL void opr_clear_mixture(opr_batch *mixture)
{
    OPR_EACH_SAMPLE (i)
        mixture->r[i] = mixture->g[i] = mixture->b[i] = mixture->alpha[i] = 0;
}

// Adds a sample whose opacity is that of one step, for a length of `steps`.
OPR_KERNEL void opr_mix_in(const opr_batch *batch, int i, float steps, float gain,
                           opr_batch *mixture)
{
    const float tau = opr_optical_depth(batch->alpha[i]) * steps, weight = tau * gain;
    mixture->r[i] += weight * batch->r[i];
    mixture->g[i] += weight * batch->g[i];
    mixture->b[i] += weight * batch->b[i];
    mixture->alpha[i] += tau;
}

// For a medium that overlaps no other. The result needs no finishing.
OPR_KERNEL void opr_take_unmixed(const opr_batch *batch, int i, float gain, opr_batch *result)
{
    result->r[i] = gain * batch->r[i];
    result->g[i] = gain * batch->g[i];
    result->b[i] = gain * batch->b[i];
    result->alpha[i] = batch->alpha[i];
}

// Turns the sums into colours and opacities, for `times` the lengths that were added.
OPR_KERNEL void opr_finish_mixture(opr_batch *mixture, float times)
{
    OPR_EACH_SAMPLE (i) {
        const float per_tau = 1 / opr_max(mixture->alpha[i], 1e-30F);
        mixture->r[i] *= per_tau;
        mixture->g[i] *= per_tau;
        mixture->b[i] *= per_tau;
        mixture->alpha[i] = 1 - opr_exp2(-fabsf(mixture->alpha[i]) * times);
    }
}

#endif
