// One picture with a ray for each pixel: whole, coarser or paged, as the budget allows.
#ifndef OPR_RENDER_DRAW_H
#define OPR_RENDER_DRAW_H

#include "render/state.h"

// Of a resolved scene and target, after the back end's `begin`.
opr_status opr_draw(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                    opr_error *err);

#endif
