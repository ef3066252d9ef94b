// Turns a scene's camera and a target into the numbers that the kernels need, in double precision.
#ifndef OPR_RENDER_LAUNCH_PARAMS_H
#define OPR_RENDER_LAUNCH_PARAMS_H

#include "core/footprint.h"
#include "kernels/params.h"

typedef struct opr_scene_space {
    double centre_mm[3];
    double step_mm;
    double radius; // of the volumes, in steps
} opr_scene_space;

// Here and below, scenes and targets have been resolved.
opr_scene_space opr_scene_space_of(const opr_scene *scene, double step_mm);

// Fills in the camera, the film, where rays end, and the light's direction.
opr_status opr_launch_params_set_up(const opr_scene *scene, const opr_target *target,
                                    const opr_scene_space *space, opr_launch_params *params,
                                    opr_error *err);

// Marches only the tiles that hold these pixels.
void opr_film_cover(opr_film *film, opr_rectangle covered);

#endif
