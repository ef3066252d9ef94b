#include "render/carry.h"

#include "base/common.h"
#include "core/team.h"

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

static bool has_state(const opr_scene *scene)
{
    for (size_t i = 0; i < scene->instance_count; i++)
        if (opr_transfer_describe(scene->instances[i].transfer)->mode != OPR_MODE_COMPOSITE)
            return true;
    return false;
}

opr_status opr_carries_create(opr_carries *self, opr_device *device, const opr_scene *scene,
                              const opr_target *target, const opr_team *team, opr_error *err)
{
    const int n = target->downscale;
    *self = (opr_carries){.stops = target->second_pixels ? 2 : 1,
                          .records = 1 + (has_state(scene) ? (int)scene->instance_count : 0),
                          .rays = (size_t)((target->width + n - 1) / n) *
                                  (size_t)((target->height + n - 1) / n)};
    const size_t plane = (size_t)target->width * (size_t)target->height * 4;
    const size_t layers = plane * (size_t)target->layers.count;
    const size_t carried = self->rays * (size_t)self->records * sizeof(opr_carry);
    const void *inputs[4] = {target->depth, target->second_depth, target->layers.depths,
                             target->layers.colors};
    const size_t sizes[4] = {inputs[0] ? plane : 0, inputs[1] ? plane : 0, layers, layers};
    const size_t input_bytes = sizes[0] + sizes[1] + 2 * layers;
    void *memory = NULL;
    OPR_TRY(
        device->ops->reserve(device, (size_t)self->stops * carried + input_bytes, &memory, err));
    char *const first = (char *)memory + (size_t)self->stops * carried, *next = first;
    for (int i = 0; i < 4; next += sizes[i++]) {
        if (sizes[i])
            OPR_TRY(device->ops->copy(device, next, inputs[i], sizes[i], err));
        inputs[i] = sizes[i] ? next : NULL;
    }
    for (int stop = 0; stop < self->stops; stop++) {
        opr_target *own = &self->targets[stop];
        self->of[stop] = (opr_carry *)((char *)memory + (size_t)stop * carried);
        *own = *target;
        own->memory = device->ops->backend == OPR_BACKEND_CPU ? OPR_MEMORY_HOST : OPR_MEMORY_DEVICE;
        own->depth = inputs[stop];
        own->layers = (opr_layers){target->layers.count, inputs[2], inputs[3]};
        own->second_depth = own->pixels = own->second_pixels = own->surface_depth = NULL;
    }
    return team && input_bytes ? change_on_host(device, first, input_bytes, 1, broadcast, team, err)
                               : OPR_OK;
}

static opr_rgba plus(opr_rgba a, opr_rgba b, float share)
{
    return (opr_rgba){a.r + share * b.r, a.g + share * b.g, a.b + share * b.b, a.a + share * b.a};
}

static void merge_projection(const opr_part *part, opr_carry *front, const opr_carry *back)
{
    const float sign = part->mode == OPR_MODE_MINIMUM ? -part->sign : part->sign;
    if (part->mode == OPR_MODE_AVERAGE)
        *front = (opr_carry){plus(front->color, back->color, 1), front->value + back->value,
                             front->weight + back->weight, 0, 0};
    else if (back->weight > 0 && (front->weight == 0 || (back->value - front->value) * sign > 0))
        *front = *back;
}

// As in one march, what lies behind counts only until the ray has reached its end opacity.
static void merge_rays(const void *context, void *into, const void *next)
{
    const opr_frame *frame = context;
    opr_carry *front = into;
    const opr_carry *back = next;
    const float before = front->color.a,
                after = fmaxf(before * back->color.a, frame->end_transmittance);
    if (after < before) {
        front->color = plus(front->color, back->color, (before - after) / (1 - back->color.a));
        front->color.a = after;
    }
    front->samples += back->samples;
    front->count = OPR_MAX_LAYERS;
    for (int p = 0; p < frame->part_count; p++)
        if (frame->parts[p].variant & OPR_VARIANT_PROJECTED)
            merge_projection(&frame->parts[p], front + 1 + p, back + 1 + p);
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

opr_status opr_carries_combine(const opr_carries *self, opr_device *device, const opr_frame *frame,
                               const opr_team *team, int first, opr_error *err)
{
    const size_t record = (size_t)self->records * sizeof(opr_carry);
    const folding job = {
        team, {.record_bytes = record, .merge = merge_rays, .context = frame, .first = first}};
    return change_on_host(device, (char *)self->of[0], (size_t)self->stops * self->rays * record,
                          record, fold_rays, &job, err);
}
