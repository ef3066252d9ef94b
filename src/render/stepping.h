// Chooses how a volume is sampled under a transfer function: the default step, where steps double,
// and whether to pre-integrate. It goes by the errors that a pilot march finds.
#ifndef OPR_RENDER_STEPPING_H
#define OPR_RENDER_STEPPING_H

#include "render/pilot.h"

// `given_step` is in voxels, or 0 to have one chosen.
opr_status opr_choose_stepping(const opr_pilot_job *job, double given_step, opr_stepping *out,
                               opr_error *err);

// Two samples for each voxel, which resolve whatever a grid can hold.
#define OPR_BASIC_STEP 0.5

// For a march that has no use for the choice.
extern const opr_stepping opr_basic_stepping;

#endif
