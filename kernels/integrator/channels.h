// Up to four unlit channels on one grid, as one volume.
//
// They share a path, and the back end gives the first medium a texel with all of their values and
// skip maps of all together. The single-volume integrator can then draw them, with one fetch for a
// sample, and with this in place of its own sampling and classification.
#ifndef OPR_KERNELS_INTEGRATOR_CHANNELS_H
#define OPR_KERNELS_INTEGRATOR_CHANNELS_H

#include "kernels/classify/mixture.h"
#include "kernels/integrator/batch.h"

// Returns false, without colours or opacities, if the batch is plainly empty.
OPR_KERNEL bool opr_mix_channels(const opr_launch_params *params, const opr_batch_job *job,
                                 unsigned features, opr_batch *mixture)
{
    opr_batch batch;
    float values[OPR_TEXEL_CHANNELS][OPR_SPAN];
    opr_place_samples(job->path, job->at, job->is_regular, false, &batch);
    opr_fetch_channels(&job->medium->field, &batch, values);

    bool any = false;
    opr_clear_mixture(mixture);
    OPR_UNROLL
    for (int n = 0; n < OPR_TEXEL_CHANNELS; n++) {
        const opr_medium *channel = &params->media[n];
        OPR_EACH_SAMPLE (i)
            batch.value[i] = values[n][i];
        if (n >= params->instance_count || opr_all_below_visible(&channel->table, &batch, -FLT_MAX))
            continue;
        opr_classify_points(&channel->table, features, 1, &batch);
        OPR_EACH_SAMPLE (i)
            opr_mix_in(&batch, i, 1, channel->gain, mixture);
        any = true;
    }
    if (any)
        opr_finish_mixture(mixture, (float)job->opacity_steps);
    return any;
}

#endif
