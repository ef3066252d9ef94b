#include "core/minmax.h"

#include "base/common.h"
#include "core/tally.h"
#include "core/team.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_SIDE = 4, MOST_BOXES = 1 << 18, BOXES_A_SIDE = 32 };

static size_t box_count(const opr_minmax *self)
{
    return (size_t)self->boxes[0] * (size_t)self->boxes[1] * (size_t)self->boxes[2];
}

static size_t box_index(const opr_minmax *self, int x, int y, int z)
{
    return ((size_t)z * (size_t)self->boxes[1] + (size_t)y) * (size_t)self->boxes[0] + (size_t)x;
}

opr_status opr_minmax_create(const int size[3], bool tallies, opr_minmax **out, opr_error *err)
{
    opr_minmax plan = {.side = LEAST_SIDE / 2};
    do {
        plan.side *= 2;
        for (int axis = 0; axis < 3; axis++)
            plan.boxes[axis] = (size[axis] + plan.side - 1) / plan.side;
    } while (box_count(&plan) >
             (plan.side < 64 ? BOXES_A_SIDE * BOXES_A_SIDE * BOXES_A_SIDE : MOST_BOXES));
    const size_t ranges_end = sizeof plan + box_count(&plan) * sizeof *plan.ranges;
    const size_t bytes = ranges_end + (tallies ? OPR_TALLY_VALUES * sizeof *plan.tally : 0);
    opr_minmax *self = *out = calloc(1, bytes);
    if (!self)
        return opr_fail_memory(err, bytes, "a min-max grid");
    *self = plan;
    self->tally = tallies ? (uint64_t *)((char *)self + ranges_end) : NULL;
    for (size_t i = 0; i < box_count(self); i++) {
        self->ranges[i][0] = INFINITY;
        self->ranges[i][1] = -INFINITY;
    }
    return OPR_OK;
}

static void widen(const void *context, void *into, const void *next)
{
    (void)context;
    float *range = into;
    const float *other = next;
    range[0] = other[0] < range[0] ? other[0] : range[0];
    range[1] = other[1] > range[1] ? other[1] : range[1];
}

static void measure_row(opr_minmax *self, const opr_grid *slab, size_t row, size_t first_box)
{
    const size_t width = (size_t)slab->size[0], side = (size_t)self->side;
    for (size_t x = 0; x < width; x += side) {
        double range[2];
        opr_grid_range_of(slab, row * width + x, x + side < width ? side : width - x, range);
        widen(NULL, self->ranges[first_box + x / side],
              (float[]){(float)range[0], (float)range[1]});
    }
}

typedef struct measurement {
    opr_minmax *boxes;
    const opr_grid *slab;
    int y0, z0;
} measurement;

// Each thread has rows of boxes to itself.
static void measure_boxes(void *user, size_t index)
{
    const measurement *self = user;
    const opr_grid *slab = self->slab;
    const int side = self->boxes->side, y0 = self->y0, y1 = y0 + slab->size[1];
    const int row = y0 / side + (int)index;
    for (int z = 0; z < slab->size[2]; z++)
        for (int y = row * side > y0 ? row * side : y0; y < y1 && y < (row + 1) * side; y++)
            measure_row(self->boxes, slab, (size_t)z * (size_t)slab->size[1] + (size_t)(y - y0),
                        box_index(self->boxes, 0, row, (self->z0 + z) / side));
}

void opr_minmax_add(opr_minmax *self, const opr_grid *slab, int y0, int z0)
{
    const int rows = (y0 + slab->size[1] - 1) / self->side - y0 / self->side + 1;
    opr_parallel_for((size_t)rows, slab->count > OPR_TURN ? 1 : SIZE_MAX, measure_boxes,
                     &(measurement){self, slab, y0, z0});
}

opr_status opr_minmax_attach(opr_grid *grid, opr_error *err)
{
    opr_minmax *made = NULL;
    OPR_TRY(opr_minmax_create(grid->size, false, &made, err));
    opr_minmax_add(made, grid, 0, 0);
    grid->minmax = made;
    return OPR_OK;
}

opr_status opr_minmax_share(opr_minmax *self, const opr_team *team, opr_error *err)
{
    return opr_team_fold(
        team, &(opr_fold){self->ranges, box_count(self), sizeof *self->ranges, .merge = widen},
        err);
}

void opr_minmax_range(const opr_minmax *self, const opr_grid_region *box, double range[2])
{
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = box->origin[axis] / self->side;
        high[axis] = (box->origin[axis] + box->size[axis] - 1) / self->side;
    }
    float found[2] = {INFINITY, -INFINITY};
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                widen(NULL, found, self->ranges[box_index(self, x, y, z)]);
    range[0] = found[0];
    range[1] = found[1];
}
