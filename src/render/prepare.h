// Gets one march ready: brings its tables up to date, and chooses its features and launch
// parameters.
#ifndef OPR_RENDER_PREPARE_H
#define OPR_RENDER_PREPARE_H

#include "render/launch_params.h"
#include "render/state.h"

// It can be run until the next is prepared.
typedef struct opr_prepared {
    opr_job job;
    opr_scene_data data;
    opr_scene_space space;
} opr_prepared;

// For a resolved scene. Without `finds_light`, shadows are those that an earlier march has found.
opr_status opr_prepare(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                       const opr_instance_voxels voxels[OPR_MAX_INSTANCES], bool finds_light,
                       opr_prepared *out, opr_error *err);

#endif
