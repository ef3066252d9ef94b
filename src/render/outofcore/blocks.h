// Draws a scene block by block, nearest first. kernels/integrator/blocks.h has the rays' side.
#ifndef OPR_RENDER_OUTOFCORE_BLOCKS_H
#define OPR_RENDER_OUTOFCORE_BLOCKS_H

#include "render/state.h"

// Refuses, by name, what cannot be drawn in blocks.
opr_status opr_check_splitting(const opr_scene *scene, const opr_target *target,
                               const opr_plan *plan, opr_error *err);
opr_status opr_draw_blocks(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                           const opr_plan *plan, opr_error *err);

#endif
