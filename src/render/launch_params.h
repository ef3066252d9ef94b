// Turns a scene's camera and a target into the numbers that the kernels need, in double precision.
#ifndef OPR_RENDER_LAUNCH_PARAMS_H
#define OPR_RENDER_LAUNCH_PARAMS_H

#include "core/footprint.h"
#include "render/camera.h"

// Here and below, scenes and targets have been resolved. This has only the buffers and their sizes.
opr_film opr_film_of(const opr_target *target);

// Beyond these, a render leaves nothing but zeros.
opr_rectangle opr_covered_pixels(const opr_scene *scene, const opr_target *target);

// Fills in the camera, the film, where rays end, and the default lamp.
opr_status opr_launch_params_set_up(const opr_scene *scene, const opr_target *target,
                                    const opr_scene_space *space, opr_launch_params *params,
                                    opr_error *err);

// Marches only the tiles that hold these pixels.
void opr_film_cover(opr_film *film, opr_rectangle covered);

#endif
