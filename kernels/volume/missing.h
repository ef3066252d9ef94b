// Missing voxels, and how a voxel beside them keeps its whole cell.
//
// A point is missing if the voxel that it lies in is. But a filter also reads that voxel's
// neighbours, and one NaN among them would spoil its result. So when a field is loaded, each
// missing voxel near a valid one gets a stand-in: a mean of the nearest valid voxels. Filters and
// gradients then work unchanged, and never see a value outside the valid ones' range.
//
// The lowest bit of a float marks a stand-in, and is cleared in all valid voxels. A sample then
// costs one more fetch, of the nearest voxel, and the mask takes no memory.
#ifndef OPR_KERNELS_VOLUME_MISSING_H
#define OPR_KERNELS_VOLUME_MISSING_H

#include "kernels/accel/macrocell.h"

enum { OPR_STAND_IN_REACH = 3 }; // in voxels: as far as the gradient of a cubic sample reads

OPR_KERNEL float opr_marked_valid(float voxel)
{
    return opr_is_finite(voxel) ? opr_float_of(opr_bits_of(voxel) & ~1U) : voxel;
}

// A subnormal number might be flushed to zero, and lose its mark.
OPR_KERNEL float opr_marked_stand_in(float value)
{
    return opr_float_of(opr_bits_of(fabsf(value) < FLT_MIN ? FLT_MIN : value) | 1U);
}

// Whether any macrocell within reach of a voxel has a valid one. Deep in a missing region this
// saves the search.
OPR_KERNEL bool opr_may_reach_valid(const opr_field *field, const opr_range *ranges,
                                    const int at[3])
{
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = opr_max_int(at[axis] - OPR_STAND_IN_REACH, 0) / OPR_MACROCELL_SIDE;
        last[axis] = opr_min_int((at[axis] + OPR_STAND_IN_REACH - 1) / OPR_MACROCELL_SIDE,
                                 field->macrocells[axis] - 1);
    }
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            for (int x = first[0]; x <= last[0]; x++) {
                const opr_range range = ranges[opr_macrocell_index(field, x, y, z)];
                if (range.low <= range.high)
                    return true;
            }
    return false;
}

// The mean of the valid voxels on the surface of a cube around `at`, each weighed by the inverse
// fourth power of its distance. NaN if there are none.
OPR_KERNEL float opr_mean_on_shell(const opr_field *field, bool is_marked, const int at[3],
                                   int radius)
{
    float mean = 0, total = 0;
    for (int k = opr_max_int(-radius, -at[2]); k <= radius && at[2] + k < field->size[2]; k++)
        for (int j = opr_max_int(-radius, -at[1]); j <= radius && at[1] + j < field->size[1]; j++) {
            const bool is_face = opr_max_int(k * k, j * j) == radius * radius;
            for (int i = -radius; i <= radius; i += is_face ? 1 : 2 * radius) {
                if (at[0] + i < 0 || at[0] + i >= field->size[0])
                    continue;
                const float voxel =
                    opr_fetch_voxel(field, OPR_F32, at[0] + i, at[1] + j, at[2] + k);
                if (is_marked ? opr_is_missing(voxel) : !opr_is_finite(voxel))
                    continue;
                const float squared = (float)(i * i + j * j + k * k);
                const float weight = 1 / (squared * squared);
                mean = total > 0 ? mean + (voxel - mean) * (weight / (total + weight)) : voxel;
                total += weight;
            }
        }
    return total > 0 ? mean : NAN;
}

// For a missing voxel. `ranges` are those of the macrocells' valid voxels. With `is_marked` the
// field's voxels carry their marks already, so that stand-ins can be written while others are
// found.
OPR_KERNEL float opr_stand_in(const opr_field *field, const opr_range *ranges, bool is_marked,
                              int x, int y, int z)
{
    const int at[3] = {x, y, z};
    const int reach = opr_may_reach_valid(field, ranges, at) ? OPR_STAND_IN_REACH : 0;
    for (int radius = 1; radius <= reach; radius++) {
        const float mean = opr_mean_on_shell(field, is_marked, at, radius);
        if (opr_is_finite(mean))
            return opr_marked_stand_in(mean);
    }
    return NAN;
}

#endif
