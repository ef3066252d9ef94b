// Where a level of a pyramid lies in level 0.
#ifndef OPR_BASE_LEVEL_H
#define OPR_BASE_LEVEL_H

#include "base/matrix.h"

// From its indices to those of level 0. Both count from the centre of the first voxel, where the
// level's own scale and shift count from its corner.
static inline opr_matrix opr_level_to_finest(const double scale[3], const double shift[3])
{
    opr_matrix map = opr_matrix_scaling(scale);
    for (int axis = 0; axis < 3; axis++)
        map.m[12 + axis] = shift[axis] + (scale[axis] - 1) / 2;
    return map;
}

#endif
