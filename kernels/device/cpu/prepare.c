// The passes that get a volume and a transfer function ready for the marcher.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/volume/missing.h"

// clang-format off
#define EACH_MACROCELL(box)                                                                        \
    _Pragma("omp parallel for collapse(2) schedule(dynamic, 64)")                                  \
    for (int z = (box).first[2]; z < (box).first[2] + (box).size[2]; z++)                          \
        for (int y = (box).first[1]; y < (box).first[1] + (box).size[1]; y++)                      \
            for (int x = (box).first[0]; x < (box).first[0] + (box).size[0]; x++)
// clang-format on

void opr_cpu_find_ranges(const opr_field *field, const opr_index_box *voxels,
                         const opr_index_box *macrocells, opr_range *ranges)
{
    opr_field part = *field;
    memcpy(part.size, voxels->size, sizeof part.size);
    const int *first = macrocells->first;
    EACH_MACROCELL (*macrocells)
        ranges[opr_macrocell_index(field, x, y, z)] =
            OPR_BY_TYPE(opr_macrocell_range, &part, x - first[0], y - first[1], z - first[2]);
}

void opr_cpu_add_stand_ins(const opr_field *field, const opr_range *ranges, float *voxels)
{
    const int *size = field->size;
#pragma omp parallel for collapse(2) schedule(dynamic, 64)
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++) {
            float *row = voxels + ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0];
            for (int x = 0; x < size[0]; x++) {
                const float voxel = opr_fetch_voxel(field, OPR_F32, x, y, z);
                row[x] = opr_is_finite(voxel) ? opr_marked_valid(voxel)
                                              : opr_stand_in(field, ranges, false, x, y, z);
            }
        }
}

// After a pass along an axis, only the changed stretch of that axis is needed.
static void find_distances(const opr_medium *medium, const opr_skip_maps *maps,
                           const uint16_t *before, uint8_t *map)
{
    opr_index_box box = maps->marked;
    EACH_MACROCELL (box)
        maps->scratch[0][opr_index_in(&box, x, y, z)] =
            opr_macrocell_mark(medium, maps->ranges, before, x, y, z);
    for (int axis = 0; axis < 3; axis++) {
        box.first[axis] = maps->changed.first[axis];
        box.size[axis] = maps->changed.size[axis];
        EACH_MACROCELL (box)
            opr_spread_pass(&medium->field, maps, map, axis, x, y, z);
    }
}

void opr_cpu_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps)
{
    const opr_field *field = &medium->field;
    find_distances(medium, maps, maps->dense_before, maps->to_dense);
    find_distances(medium, maps, maps->visible_before, maps->to_visible);
    EACH_MACROCELL (maps->changed)
        maps->octants[opr_macrocell_index(field, x, y, z)] =
            opr_macrocell_octant(field, maps->to_visible, x, y, z);
}
