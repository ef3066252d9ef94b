// The extent of what an instance shows, from its min-max grid. That is the same for a volume that
// is whole, streamed or a team's, so all of those get one view. A large pyramid goes by its
// summary.
#include "base/common.h"
#include "core/footprint.h"
#include "core/grid_cache.h"
#include "core/minmax.h"
#include "render/request.h"
#include "render/table_data.h"
#include "render/transforms.h"

#include <stdlib.h>

// Shrinks a box of the world to the crop box. False if the cuts leave nothing of it.
static bool survives_cuts(const opr_instance *instance, bounds *box)
{
    bool survives = true;
    for (int axis = 0; axis < 3 && instance->crop; axis++) {
        box->low[axis] = fmax(box->low[axis], instance->crop->low_mm[axis]);
        box->high[axis] = fmin(box->high[axis], instance->crop->high_mm[axis]);
        survives &= box->low[axis] < box->high[axis];
    }
    for (size_t i = 0; i < instance->clip_plane_count; i++) {
        const opr_clip_plane *plane = &instance->clip_planes[i];
        survives &= bounds_reach(*box, plane->normal) + plane->offset > 0;
    }
    return survives;
}

static void add_boxes(const opr_instance *instance, const opr_grid *grid,
                      const opr_table_data *table, const double *directions, size_t count,
                      double *reach)
{
    const opr_minmax *all = grid->minmax;
    const int64_t *size = instance->volume->header.size;
    const opr_matrix to_world =
        opr_matrix_multiply(opr_model_of(instance), opr_grid_space(instance->volume));
    for (int i = 0; i < all->boxes[0] * all->boxes[1] * all->boxes[2]; i++) {
        const int at[3] = {i % all->boxes[0], i / all->boxes[0] % all->boxes[1],
                           i / all->boxes[0] / all->boxes[1]};
        if (!opr_table_may_show(table, grid, (double[]){all->ranges[i][0], all->ranges[i][1]}))
            continue;
        bounds box;
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = (double)at[axis] * all->side;
            box.high[axis] = fmin(box.low[axis] + all->side, (double)size[axis]);
        }
        box = opr_matrix_map_bounds(&to_world, box);
        for (size_t n = 0, shows = survives_cuts(instance, &box); shows && n < count; n++)
            reach[n] = fmax(reach[n], bounds_reach(box, directions + 3 * n));
    }
}

opr_status opr_instance_reach(const opr_instance *instance, const double *directions, size_t count,
                              double *reach, opr_error *err)
{
    opr_instance own;
    opr_label_map labels;
    OPR_TRY(OPR_STRUCT_IN(opr_instance, &own, instance, err));
    OPR_TRY(opr_resolve_instance(&own, &labels, err));
    if (!directions || !reach)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_instance_reach: an argument is NULL");
    for (size_t n = 0; n < count; n++)
        reach[n] = -INFINITY;
    opr_grid *grid = NULL;
    if (own.volume->summary)
        own.volume = own.volume->summary;
    OPR_TRY(opr_volume_grid_with_minmax(own.volume, own.channel, own.frame, &grid, err));
    opr_table_data *table = malloc(sizeof *table);
    const opr_status status =
        table ? OPR_OK : opr_fail_memory(err, sizeof *table, "a transfer function");
    if (table) {
        opr_table_take(opr_transfer_describe(own.transfer), grid, false, table);
        add_boxes(&own, grid, table, directions, count, reach);
    }
    free(table);
    opr_grid_release(&grid);
    return status;
}
