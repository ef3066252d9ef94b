// The passes that build the cell maps.
#include "kernels/cpu/kernels.h"

#include "kernels/cpu/fetch.h"

#include "kernels/cells.h"

#define EACH_CELL(field)                                                                           \
    _Pragma("omp parallel for collapse(2) schedule(dynamic, 64)") for (                            \
        int z = 0; z < (field)->cells[2]; z++) for (int y = 0; y < (field)->cells[1];              \
                                                    y++) for (int x = 0; x < (field)->cells[0];    \
                                                              x++)

void opr_cpu_find_ranges(const opr_field *field, opr_range *ranges)
{
    EACH_CELL (field)
        ranges[opr_cell_index(field, x, y, z)] = OPR_BY_TYPE(opr_cell_range, field, x, y, z);
}

// Until they are found, the corners serve as scratch.
static void find_distances(const opr_medium *medium, const opr_cell_maps *maps,
                           const uint16_t *before, uint8_t *distances)
{
    const opr_field *field = &medium->field;
    uint8_t *const buffers[2] = {maps->corners, distances};
    EACH_CELL (field)
        buffers[0][opr_cell_index(field, x, y, z)] =
            opr_cell_mark(medium, maps->ranges, before, x, y, z);
    for (int axis = 0; axis < 3; axis++) {
        EACH_CELL (field)
            buffers[1 - axis % 2][opr_cell_index(field, x, y, z)] =
                opr_cell_spread(field, buffers[axis % 2], axis, x, y, z);
    }
}

void opr_cpu_map_cells(const opr_medium *medium, const opr_cell_maps *maps)
{
    const opr_field *field = &medium->field;
    find_distances(medium, maps, maps->dense_before, maps->to_dense);
    find_distances(medium, maps, maps->visible_before, maps->to_visible);
    EACH_CELL (field)
        maps->corners[opr_cell_index(field, x, y, z)] =
            opr_cell_corner(field, maps->to_visible, x, y, z);
}
