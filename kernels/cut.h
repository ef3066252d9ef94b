// Crop boxes and clip planes. Together they leave a convex piece, so they only shorten a path.
#ifndef OPR_KERNELS_CUT_H
#define OPR_KERNELS_CUT_H

#include "kernels/ray.h"

OPR_KERNEL float opr_depth_behind(const opr_plane *plane, opr_vec3 p)
{
    return opr_dot(plane->across, p) + plane->offset;
}

OPR_KERNEL void opr_cut_path(const opr_part *part, opr_path *path)
{
    OPR_ROLLED
    for (int i = OPR_BOX_FACES; i < part->plane_count; i++) {
        const float rate = opr_dot(part->planes[i].across, path->step);
        const float divisor = fabsf(rate) > 1e-20F ? rate : 1e-20F;
        const float t = opr_clamp(-opr_depth_behind(&part->planes[i], path->origin) / divisor,
                                  -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS);
        if (divisor < 0) {
            path->leave = opr_min(path->leave, t);
        } else if (t > path->enter) {
            path->enter = t;
            path->cut = i;
        }
    }
}

// The plane that a point is nearest to, or farthest outside of.
OPR_KERNEL const opr_plane *opr_nearest_plane(const opr_part *part, opr_vec3 p)
{
    const opr_plane *nearest = part->planes;
    OPR_ROLLED
    for (int i = 1; i < part->plane_count; i++)
        if (opr_depth_behind(&part->planes[i], p) < opr_depth_behind(nearest, p))
            nearest = &part->planes[i];
    return nearest;
}

#endif
