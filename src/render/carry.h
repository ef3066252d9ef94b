// The buffers of a render in blocks, in the back end's memory: what each ray carries from block to
// block, and a copy of the depths and layers that every block reads.
#ifndef OPR_RENDER_CARRY_H
#define OPR_RENDER_CARRY_H

#include "render/backend.h"

typedef struct opr_carries {
    int stops; // each has carries and a target of its own
    opr_target targets[OPR_MAX_STOPS];
    opr_carry *of[OPR_MAX_STOPS];
    int records; // for each ray
    size_t rays;
} opr_carries;

// Every member of a team gets the depths and layers of the first.
opr_status opr_carries_create(opr_carries *self, opr_device *device, const opr_scene *scene,
                              const opr_target *target, const opr_team *team, opr_error *err);

// Gives every member the rays as they are behind all shares. The nearest is that of rank `first`.
opr_status opr_carries_combine(const opr_carries *self, opr_device *device, const opr_frame *frame,
                               const opr_team *team, int first, opr_error *err);

#endif
