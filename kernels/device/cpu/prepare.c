// The passes that build the min-max grid and the skip maps.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/accel/macrocell.h"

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
