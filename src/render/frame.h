// Turns a scene and a target into the numbers that the kernels need. All of the double-precision
// geometry is here.
#ifndef OPR_RENDER_FRAME_H
#define OPR_RENDER_FRAME_H

#include "kernels/types.h"

// The distance between samples. `volume` may be NULL.
double opr_step_mm(const opr_scene *scene, const opr_volume *volume);

// Fills all of `frame` but its medium's field, look and maps. `scene` and `target` have their
// defaults filled in. `volume` may be NULL.
opr_status opr_frame_set_up(const opr_scene *scene, const opr_target *target,
                            const opr_volume *volume, opr_frame *frame, opr_error *err);

// Fills `field->to_gradient`. `value_range` is the data's range in fetched units.
void opr_field_set_up_gradients(const opr_volume *volume, double value_range, opr_field *field);

#endif
