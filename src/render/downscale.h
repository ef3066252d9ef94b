// A picture with fewer rays than pixels. kernels/film/downscale.h has the method.
#ifndef OPR_RENDER_DOWNSCALE_H
#define OPR_RENDER_DOWNSCALE_H

#include "render/state.h"

// As opr_draw(), for a target whose `downscale` is above 1.
opr_status opr_draw_downscaled(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                               opr_error *err);

#endif
