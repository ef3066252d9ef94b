// The sampling pipeline: from a stretch of a path to the colours and opacities of its segments.
// The single-volume and the multi-volume integrator both run it.
//
// It works stage by stage on a batch of OPR_SPAN samples, not sample by sample. On the GPU all of a
// stage's fetches are then in flight at once, and on the CPU each stage is vector arithmetic.
#ifndef OPR_KERNELS_INTEGRATOR_BATCH_H
#define OPR_KERNELS_INTEGRATOR_BATCH_H

#include "kernels/classify/opacity.h"
#include "kernels/classify/preintegrate.h"
#include "kernels/light/shade.h"
#include "kernels/volume/sample.h"
#include "kernels/volume/tint.h"
#include "kernels/volume/turn.h"

// What to sample.
typedef struct opr_batch_job {
    const opr_medium *medium;
    const opr_kernel_instance *instance; // read only for the features that need it
    const opr_labelling *labelling;      // likewise
    const opr_path *path;
    opr_segments at;
    int opacity_steps; // opacities are corrected for segments of this length, 1 or 2

    // The common case, which needs less code: the path covers all of the segments, and opacity does
    // not depend on the gradient.
    bool is_regular;
} opr_batch_job;

// Of a segment, in steps.
OPR_KERNEL float opr_length_in_batch(const opr_batch_job *job, int i)
{
    const float covered = opr_segment_length(job->path, job->at, i);
    return job->is_regular ? (float)job->at.stride : covered;
}

// The value at the near end of the first segment, on the table's scale. Pre-integration needs it.
OPR_KERNEL float opr_value_at_start(const opr_batch_job *job, unsigned features)
{
    const opr_vec3 p = opr_point_at(job->path, opr_segment_end(job->path, job->at, -1));
    const float value = opr_value_at(&job->medium->field, features, p);
    return features & OPR_FEATURE_LOGARITHMIC ? opr_logarithm_of(&job->medium->table, value)
                                              : value;
}

// First stage: positions and values.
OPR_KERNEL void opr_sample_batch(const opr_batch_job *job, unsigned features, opr_batch *batch)
{
    const bool at_ends = features & OPR_FEATURE_PREINTEGRATED;
    opr_place_samples(job->path, job->at, job->is_regular, at_ends, batch);
    opr_sample_values(&job->medium->field,
                      at_ends ? features & ~(unsigned)OPR_FEATURE_FUSED : features, batch);
    opr_to_table_scale(&job->medium->table, features, batch);
}

// Second stage: colours and opacities. `start` is opr_value_at_start() under pre-integration, and
// otherwise -FLT_MAX. Returns false, without them, if the batch is plainly empty. Macrocells are
// coarser than voxels, so near a surface many batches are.
OPR_KERNEL bool opr_classify_batch(const opr_batch_job *job, unsigned features, float start,
                                   opr_batch *batch)
{
    const opr_transfer_table *table = &job->medium->table;
    if (features & OPR_FEATURE_PREINTEGRATED ? opr_spans_nothing(table, features, start, batch)
                                             : opr_all_below_visible(table, batch, start))
        return false;
    if (features & OPR_FEATURE_PREINTEGRATED)
        opr_classify_segments(table, features, job->opacity_steps, start, batch);
    else
        opr_classify_points(table, features, job->opacity_steps, batch);
    return true;
}

// Third stage: tints, lighting and gradient opacity.
OPR_KERNEL void opr_shade_batch(const opr_illumination *light, const opr_batch_job *job,
                                unsigned features, opr_batch *batch)
{
    const opr_transfer_table *table = &job->medium->table;
    // Pre-integration sampled the far ends, but a label or a normal belongs to the middle.
    if ((features & OPR_FEATURE_PREINTEGRATED) &&
        (features & (OPR_FEATURE_SHADED | OPR_FEATURE_TINTED)))
        opr_place_samples(job->path, job->at, job->is_regular, false, batch);
    opr_tint_batch(job->instance, job->labelling, features, job->is_regular, batch);
    if (!(features & OPR_FEATURE_SHADED))
        return;
    if (!(features & OPR_FEATURE_FUSED))
        opr_sample_gradients(&job->medium->field, features, batch);
    else if (features & OPR_FEATURE_PREINTEGRATED)
        opr_filter_values(&job->medium->field, features, batch); // for the gradients
    opr_turn_gradients(job->instance, features, batch);
    opr_shade(light, table, features,
              opr_shading_context_of(light, job->instance, features, job->path, job->at), batch);
    if (!job->is_regular && table->gradient_scale > 0)
        opr_apply_gradient_opacity(table, job->opacity_steps, batch);
}

// Corrects each opacity for the part of its segment that the path covers. This is what keeps the
// contact with geometry free of stairs.
OPR_KERNEL void opr_trim_opacities(const opr_path *path, opr_segments at, opr_batch *batch)
{
    // In one loop, GCC would branch around the work and make no vector code.
    float lengths[OPR_SPAN], trimmed[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        lengths[i] = opr_segment_length(path, at, i);
        trimmed[i] = opr_correct_opacity(batch->alpha[i], lengths[i] / (float)at.stride);
    }
    OPR_EACH_SAMPLE (i)
        batch->alpha[i] = lengths[i] == (float)at.stride ? batch->alpha[i] : trimmed[i];
}

#endif
