// Lays out the coarse grid that holds shadows, and notices when its densities are out of date.
#ifndef OPR_RENDER_LIGHTING_H
#define OPR_RENDER_LIGHTING_H

#include "render/holdings.h"

typedef struct opr_lighting_state {
    opr_lamp lamp;
    int allocated[3];     // the size that the back end has clouds for
    uint64_t fingerprint; // of all that the densities depend on
} opr_lighting_state;

// Gives the job its lamp and light, and the parts their places in those.
opr_status opr_lighting_update(opr_lighting_state *self, opr_device *device, const opr_scene *scene,
                               const opr_target *target, const opr_held *held, opr_part *parts,
                               opr_job *job, opr_error *err);

#endif
