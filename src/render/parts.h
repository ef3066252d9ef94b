// Turns an instance into the part that the kernels read.
#ifndef OPR_RENDER_PARTS_H
#define OPR_RENDER_PARTS_H

#include "render/frame.h"
#include "render/holdings.h"

// Leaves what concerns the lamp at zero.
void opr_part_set_up(const opr_scene *scene, const opr_instance *instance,
                     const opr_held_instance *held, const opr_scene_space *space, opr_part *part);

#endif
