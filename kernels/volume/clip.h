// Crop boxes and clip planes. Together they leave a convex region, so clipping only shortens a
// path, and no sample has to be tested against them.
#ifndef OPR_KERNELS_VOLUME_CLIP_H
#define OPR_KERNELS_VOLUME_CLIP_H

#include "kernels/volume/path.h"

// In mean spacings, and positive on the side that is kept.
OPR_KERNEL float opr_plane_distance(const opr_plane *plane, opr_vec3 p)
{
    return opr_dot(plane->across, p) + plane->offset;
}

OPR_KERNEL void opr_clip_to_planes(const opr_kernel_instance *instance, opr_path *path)
{
    OPR_ROLLED
    for (int i = OPR_BOX_FACES; i < instance->plane_count; i++) {
        const float rate = opr_dot(instance->planes[i].across, path->step);
        const float divisor = fabsf(rate) > 1e-20F ? rate : 1e-20F;
        const float t = opr_clamp(-opr_plane_distance(&instance->planes[i], path->origin) / divisor,
                                  -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS);
        if (divisor < 0) {
            path->t_max = opr_min(path->t_max, t);
        } else if (t > path->t_min) {
            path->t_min = t;
            path->entry_plane = i;
        }
    }
}

// The plane that a point is nearest to, or farthest outside of. The volume's own faces count.
OPR_KERNEL const opr_plane *opr_nearest_plane(const opr_kernel_instance *instance, opr_vec3 p)
{
    const opr_plane *nearest = instance->planes;
    OPR_ROLLED
    for (int i = 1; i < instance->plane_count; i++)
        if (opr_plane_distance(&instance->planes[i], p) < opr_plane_distance(nearest, p))
            nearest = &instance->planes[i];
    return nearest;
}

#endif
