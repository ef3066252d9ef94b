// Turns an opr_instance into what the kernels read of it.
#ifndef OPR_RENDER_KERNEL_INSTANCE_H
#define OPR_RENDER_KERNEL_INSTANCE_H

#include "render/instances.h"
#include "render/launch_params.h"

// Leaves what concerns the light volume at zero.
void opr_kernel_instance_set_up(const opr_device *device, const opr_scene *scene,
                                const opr_instance *instance, const opr_instance_voxels *voxels,
                                const opr_instance_data *data, const opr_scene_space *space,
                                bool is_unlit, opr_kernel_instance *out);

#endif
