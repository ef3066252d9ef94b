#include "render/distributed/share.h"

#include "base/common.h"
#include "core/team.h"
#include "render/fingerprint.h"

#include <math.h>
#include <stdlib.h>

enum { ROUND_BYTES = 4 << 20 };

typedef opr_status change_fn(const void *user, void *bytes, size_t size, opr_error *err);

// Passes the back end's memory through the host's, in whole records.
static opr_status change_on_host(opr_device *device, char *memory, size_t size, size_t record,
                                 change_fn *change, const void *user, opr_error *err)
{
    const size_t round = size < ROUND_BYTES ? size : ROUND_BYTES / record * record;
    void *copy = malloc(round);
    opr_status status = copy ? OPR_OK : opr_fail_memory(err, round, "sharing the picture");
    for (size_t done = 0; done < size && status == OPR_OK; done += round) {
        const size_t bytes = size - done < round ? size - done : round;
        status = device->ops->copy(device, copy, memory + done, bytes, err);
        if (status == OPR_OK)
            status = change(user, copy, bytes, err);
        if (status == OPR_OK)
            status = device->ops->copy(device, memory + done, copy, bytes, err);
    }
    free(copy);
    return status;
}

static opr_status broadcast(const void *user, void *bytes, size_t size, opr_error *err)
{
    const opr_team *team = user;
    return team->broadcast(team->user, bytes, size, err);
}

opr_status opr_share_inputs(const opr_saved_rays *saved, opr_device *device, const opr_team *team,
                            opr_error *err)
{
    if (!team || !saved->inputs.bytes)
        return OPR_OK;
    return change_on_host(device, saved->inputs.memory, saved->inputs.bytes, 1, broadcast, team,
                          err);
}

// A projection's saved value is in fetched units, which differ between the back ends.
opr_status opr_check_team(const opr_slabs *slabs, const opr_stages *stages, opr_backend backend,
                          opr_error *err)
{
    bool is_same = false;
    OPR_TRY(opr_team_compare(slabs->team, backend, &is_same, err));
    if (!is_same)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "some of the processes draw with CUDA and some on the CPU; choose one back "
                        "end for all");
    const uint64_t print = OPR_FINGERPRINT(OPR_FINGERPRINT(1, slabs->size), slabs->to_anchor);
    OPR_TRY(opr_team_compare(slabs->team, print, &is_same, err));
    if (!is_same)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the processes' volumes differ in size or place; give all the same files");
    uint64_t levels = 1;
    for (const opr_stage *one = stages->list; one < stages->list + stages->count; one++)
        levels = OPR_FINGERPRINT(OPR_FINGERPRINT(levels, one->values), one->labels);
    OPR_TRY(opr_team_compare(slabs->team, levels, &is_same, err));
    if (!is_same)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the processes would draw different levels of a pyramid; give all the same "
                        "view and the same memory budget");
    return OPR_OK;
}

static void merge_projection(const opr_kernel_instance *instance, opr_reduction *front,
                             const opr_reduction *back)
{
    const float sign = instance->mode == OPR_MODE_MINIMUM ? -instance->sign : instance->sign;
    const opr_rgba a = front->tint, b = back->tint;
    if (instance->mode == OPR_MODE_AVERAGE)
        *front = (opr_reduction){front->weight + back->weight,
                                 front->value + back->value,
                                 {a.r + b.r, a.g + b.g, a.b + b.b, a.a + b.a}};
    else if (back->weight > 0 && (front->weight == 0 || (back->value - front->value) * sign > 0))
        *front = *back;
}

// The "over" operator. As in one march, what lies behind counts only until the ray has ended.
static void merge_rays(const void *context, void *into, const void *next)
{
    const opr_launch_params *params = context;
    opr_saved_ray *front = into;
    const opr_saved_ray *back = next;
    const float before = front->transmittance;
    const float after = fmaxf(before * back->transmittance, params->end_transmittance);
    if (after < before) {
        const float share = (before - after) / (1 - back->transmittance);
        const opr_vec3 a = front->light, b = back->light;
        front->light = (opr_vec3){a.x + share * b.x, a.y + share * b.y, a.z + share * b.z};
        front->transmittance = after;
    }
    front->samples += back->samples;
    front->layers_passed = OPR_MAX_LAYERS; // each member has drawn those in its slab

    opr_saved_instance *fronts = (opr_saved_instance *)(front + 1);
    const opr_saved_instance *backs = (const opr_saved_instance *)(back + 1);
    for (int n = 0; n < params->instance_count; n++)
        if (params->instances[n].medium.features & OPR_FEATURE_PROJECTION)
            merge_projection(&params->instances[n], &fronts[n].reduction, &backs[n].reduction);
}

typedef struct folding {
    const opr_team *team;
    opr_fold fold;
} folding;

static opr_status fold_rays(const void *user, void *bytes, size_t size, opr_error *err)
{
    const folding *self = user;
    opr_fold fold = self->fold;
    fold.records = bytes;
    fold.count = size / fold.record_bytes;
    return opr_team_fold(self->team, &fold, err);
}

opr_status opr_merge_shares(const opr_saved_rays *saved, opr_device *device,
                            const opr_launch_params *params, const opr_team *team, int first,
                            opr_error *err)
{
    const size_t record = (size_t)saved->record_bytes;
    const folding job = {
        team, {.record_bytes = record, .merge = merge_rays, .context = params, .first = first}};
    return change_on_host(device, saved->of[0], (size_t)saved->buffers * saved->rays * record,
                          record, fold_rays, &job, err);
}
