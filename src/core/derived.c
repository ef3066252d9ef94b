#include "core/derived.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/missing.h"

#include <math.h>

typedef struct derivation {
    opr_grid *const *components;
    int count;
    bool is_magnitude;
    double missing[2];
    opr_type type;
    void *voxels;
} derivation;

static void derive_run(void *user, size_t index)
{
    const derivation *job = user;
    const size_t first = index * OPR_RUN;
    const size_t length = opr_run_length(first, job->components[0]->count);
    double result[OPR_RUN], run[OPR_RUN];
    for (size_t i = 0; i < length; i++)
        result[i] = job->is_magnitude ? 0 : -INFINITY;
    for (int c = 0; c < job->count; c++) {
        const opr_grid *from = job->components[c];
        opr_voxels_widen(from->type, from->voxels, first, length, run);
        for (size_t i = 0; i < length; i++) {
            const double value = from->slope * run[i] + from->intercept;
            if (!isfinite(value) || (run[i] >= job->missing[0] && run[i] <= job->missing[1]))
                result[i] = NAN;
            else if (job->is_magnitude)
                result[i] += value * value;
            else if (value > result[i])
                result[i] = value;
        }
    }
    for (size_t i = 0; i < length; i++)
        if (job->type == OPR_U8)
            ((uint8_t *)job->voxels)[first + i] = (uint8_t)result[i];
        else if (job->type == OPR_U16)
            ((uint16_t *)job->voxels)[first + i] = (uint16_t)result[i];
        else
            ((float *)job->voxels)[first + i] =
                (float)(job->is_magnitude ? sqrt(result[i]) : result[i]);
}

opr_volume_params opr_header_of_channel(const opr_volume_params *header, int channel)
{
    opr_volume_params own = *header;
    if (!opr_is_derived(channel))
        return own;
    if (channel == OPR_CHANNEL_MAGNITUDE || header->slope != 1 || header->intercept != 0 ||
        (header->type != OPR_U8 && header->type != OPR_U16) || opr_states_missing(header))
        own.type = OPR_F32;
    own.slope = 1;
    own.intercept = 0;
    own.facts = NULL; // the rule for missing values is that of the components
    return own;
}

opr_status opr_grid_derive(const opr_volume_params *header, int channel,
                           opr_grid *const components[OPR_MAX_COMPONENTS], const double *missing,
                           opr_grid **out, opr_error *err)
{
    const opr_volume_params own = opr_header_of_channel(header, channel);
    const size_t count = components[0]->count, bytes = count * opr_type_size(own.type);
    derivation job = {components,
                      opr_component_count(header, channel),
                      channel == OPR_CHANNEL_MAGNITUDE,
                      {missing ? missing[0] : INFINITY, missing ? missing[1] : -INFINITY},
                      own.type,
                      opr_allocate_large(bytes)};
    if (!job.voxels)
        return opr_fail_memory(err, bytes, "a channel that combines others");
    opr_parallel_for(opr_run_count(count), OPR_RUNS_IN_TURN, derive_run, &job);
    return opr_grid_create(&own, job.voxels, job.voxels, out, err);
}
