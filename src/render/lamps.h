// The scene's lights, as the kernels take them.
#ifndef OPR_RENDER_LAMPS_H
#define OPR_RENDER_LAMPS_H

#include "render/camera.h"

// Whether the host's own replace the default lighting.
bool opr_has_lamps(const opr_scene *scene);

// The one that casts shadows by default.
opr_lamp opr_default_lamp(const opr_scene *scene, const opr_optics *lens);

// `light_space` is the matrix from there to anchor space.
void opr_take_lamps(const opr_scene *scene, opr_matrix light_space, opr_illumination *out);

// A power of two that no lit colour of this material exceeds.
double opr_lighting_bound(const opr_scene *scene, const opr_transfer_table *material);

#endif
