#include "document/pose.h"

#include "base/vector.h"

opr_matrix turned_and_moved(bounds box, const double turn[3], const double move[3])
{
    opr_matrix pose = OPR_IDENTITY;
    double centre[3], turned[3];
    bounds_centre(box, centre);
    for (int axis = 0; axis < 3; axis++)
        for (int about = 0; about < 3; about++)
            rotate(pose.m + 4 * axis, world_axes[about], turn[about] * (M_PI / 180));
    opr_matrix_map_point(&pose, centre, turned);
    for (int i = 0; i < 3; i++)
        pose.m[12 + i] = centre[i] - turned[i] + move[i];
    return pose;
}
