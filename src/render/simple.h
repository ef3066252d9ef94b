// What the simple integrator of kernels/integrator/simple.h leaves out.
#ifndef OPR_RENDER_SIMPLE_H
#define OPR_RENDER_SIMPLE_H

#include "render/outofcore/plan.h"

// Refuses the first such feature of a resolved scene, by name.
opr_status opr_check_simple(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                            opr_error *err);

#endif
