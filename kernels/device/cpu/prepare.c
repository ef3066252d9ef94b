// The passes that get a volume and a transfer function ready for the marcher.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/volume/missing.h"

#define EACH_MACROCELL(field)                                                                      \
    _Pragma("omp parallel for collapse(2) schedule(dynamic, 64)") for (                            \
        int z = 0; z < (field)->macrocells[2];                                                     \
        z++) for (int y = 0; y < (field)->macrocells[1];                                           \
                  y++) for (int x = 0; x < (field)->macrocells[0]; x++)

void opr_cpu_find_ranges(const opr_field *field, opr_range *ranges)
{
    EACH_MACROCELL (field)
        ranges[opr_macrocell_index(field, x, y, z)] =
            OPR_BY_TYPE(opr_macrocell_range, field, x, y, z);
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

// The octants are built last, so until then their memory serves as scratch.
static void find_distances(const opr_medium *medium, const opr_skip_maps *maps,
                           const uint16_t *before, uint8_t *distances)
{
    const opr_field *field = &medium->field;
    uint8_t *const buffers[2] = {maps->octants, distances};
    EACH_MACROCELL (field)
        buffers[0][opr_macrocell_index(field, x, y, z)] =
            opr_macrocell_mark(medium, maps->ranges, before, x, y, z);
    for (int axis = 0; axis < 3; axis++) {
        EACH_MACROCELL (field)
            buffers[1 - axis % 2][opr_macrocell_index(field, x, y, z)] =
                opr_macrocell_spread(field, buffers[axis % 2], axis, x, y, z);
    }
}

void opr_cpu_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps)
{
    const opr_field *field = &medium->field;
    find_distances(medium, maps, maps->dense_before, maps->to_dense);
    find_distances(medium, maps, maps->visible_before, maps->to_visible);
    EACH_MACROCELL (field)
        maps->octants[opr_macrocell_index(field, x, y, z)] =
            opr_macrocell_octant(field, maps->to_visible, x, y, z);
}
