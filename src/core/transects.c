#include "core/transects.h"

#include "base/common.h"
#include "core/team.h"
#include "core/volume.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST = 512 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

// Multiples of these irrational numbers fill a cube evenly, however few are taken.
static opr_row line_of(int index, const int size[3])
{
    static const double strides[3] = {0.618033988750, 0.754877666247, 0.569840290998};
    opr_row line = {.axis = index % 3, .length = least(size[index % 3], LONGEST)};
    for (int turn = 0; turn < 3; turn++) {
        const int axis = (line.axis + turn) % 3, places = size[axis] - (turn ? 0 : line.length - 1);
        const int number = index / 3 + OPR_TRANSECTS * line.axis;
        line.first[axis] = (int)(fmod(0.5 + number * strides[turn], 1) * places);
    }
    return line;
}

opr_status opr_transects_create(const int size[3], opr_transects **out, opr_error *err)
{
    int pitch = 0;
    for (int axis = 0; axis < 3; axis++)
        pitch = size[axis] > pitch ? least(size[axis], LONGEST) : pitch;
    const size_t bytes = sizeof(opr_transects) + (size_t)OPR_ROWS * (size_t)pitch * sizeof(float);
    opr_transects *self = *out = calloc(1, bytes);
    if (!self)
        return opr_fail_memory(err, bytes, "a sample of the voxels");
    self->serial = opr_next_serial();
    self->pitch = pitch;
    for (int i = 0; i < OPR_TRANSECTS; i++) {
        opr_row *rows = self->rows + i * OPR_TRANSECT_ROWS;
        rows[0] = line_of(i, size);
        for (int beside = 1; beside < OPR_TRANSECT_ROWS; beside++) {
            const int axis = (rows->axis + (beside + 1) / 2) % 3, middle = rows->first[axis];
            rows[beside] = rows[0];
            rows[beside].first[axis] =
                beside % 2 ? middle - (middle > 0) : least(middle + 1, size[axis] - 1);
        }
    }
    return OPR_OK;
}

// The piece of a row that lies in a box. Its length is 0 or less if there is none.
static opr_row within(opr_row row, const int origin[3], const int size[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const int length = axis == row.axis ? row.length : 1;
        const int end = least(row.first[axis] + length, origin[axis] + size[axis]);
        row.first[axis] = row.first[axis] > origin[axis] ? row.first[axis] : origin[axis];
        if (axis == row.axis || end <= row.first[axis])
            row.length = least(row.length, end - row.first[axis]);
    }
    return row;
}

int opr_transects_find(const opr_transects *self, const int origin[3], const int size[3],
                       const int64_t strides[3], opr_voxel_run runs[OPR_ROWS])
{
    int count = 0;
    for (int i = 0; i < OPR_ROWS; i++) {
        const opr_row *row = &self->rows[i], piece = within(*row, origin, size);
        if (piece.length <= 0)
            continue;
        opr_voxel_run *run = &runs[count++];
        *run =
            (opr_voxel_run){.stride = strides[row->axis],
                            .to = i * self->pitch + piece.first[row->axis] - row->first[row->axis],
                            .length = piece.length};
        for (int axis = 0; axis < 3; axis++)
            run->from += (piece.first[axis] - origin[axis]) * strides[axis];
    }
    return count;
}

typedef struct addition {
    float *voxels;
    const opr_grid *part;
    opr_voxel_run runs[OPR_ROWS];
} addition;

static void add_run(void *user, size_t index)
{
    const addition *self = user;
    const opr_voxel_run run = self->runs[index];
    for (int i = 0; i < run.length; i++)
        self->voxels[run.to + i] = (float)opr_load_number(self->part->voxels, self->part->type,
                                                          (size_t)(run.from + i * run.stride));
}

void opr_transects_add(opr_transects *self, const opr_grid *part, const int origin[3])
{
    addition job = {self->voxels, .part = part};
    const int64_t strides[3] = {1, part->size[0], (int64_t)part->size[0] * part->size[1]};
    const int count = opr_transects_find(self, origin, part->size, strides, job.runs);
    const bool is_large = part->count > (size_t)64 * OPR_TURN;
    opr_parallel_for((size_t)count, is_large ? 3 * OPR_TRANSECT_ROWS : OPR_ROWS, add_run, &job);
    self->serial = count ? opr_next_serial() : self->serial;
}

// Only one member has read each voxel, and the others have zeros.
static void add_row_of_member(const void *context, void *into, const void *next)
{
    for (int i = 0; i < *(const int *)context; i++)
        ((float *)into)[i] += ((const float *)next)[i];
}

opr_status opr_transects_share(opr_transects *self, const opr_team *team, opr_error *err)
{
    return opr_team_fold(team,
                         &(opr_fold){self->voxels, OPR_ROWS, (size_t)self->pitch * sizeof(float),
                                     add_row_of_member, &self->pitch, 0},
                         err);
}
