#include "kernels/device/cpu/bricks.h"

#include <string.h>

// A volume of few slices has shallow bricks.
static int slices_in_brick(const opr_field *field)
{
    return (field->size[2] < OPR_BRICK ? field->size[2] : OPR_BRICK) + OPR_BRICK_ROW - OPR_BRICK;
}

size_t opr_cpu_plan_bricks(opr_field *field)
{
    field->cpu.brick_bytes =
        (size_t)(slices_in_brick(field) * OPR_BRICK_SLICE) * opr_type_size(field->type);
    size_t bytes = field->cpu.brick_bytes;
    for (int axis = 0; axis < 3; axis++) {
        field->cpu.brick_counts[axis] = (field->size[axis] + OPR_BRICK - 1) / OPR_BRICK;
        bytes *= (size_t)field->cpu.brick_counts[axis];
    }
    return bytes + sizeof(uint32_t); // voxels are read in words
}

// The voxel, along one axis, that a place in a brick holds.
static size_t source_of(const opr_field *field, int axis, int brick, int place)
{
    const int voxel = brick * OPR_BRICK + place - 1, last = field->size[axis] - 1;
    return (size_t)(voxel < 0 ? 0 : voxel > last ? last : voxel);
}

// Hands a row of voxels out to the bricks of a shelf. With a constant width, no copy is a call.
static inline __attribute__((always_inline)) void fill_rows(const opr_field *field, size_t width,
                                                            const char *from, char *to)
{
    for (int brick = 0; brick < field->cpu.brick_counts[0]; brick++, to += field->cpu.brick_bytes) {
        const size_t first = source_of(field, 0, brick, 0),
                     end = source_of(field, 0, brick, OPR_BRICK_ROW - 1);
        if (end - first == OPR_BRICK_ROW - 1) {
            memcpy(to, from + first * width, OPR_BRICK_ROW * width);
        } else if (brick == 0 && end == OPR_BRICK_ROW - 2) {
            memcpy(to, from, width);
            memcpy(to + width, from, (OPR_BRICK_ROW - 1) * width);
        } else {
            for (int x = 0; x < OPR_BRICK_ROW; x++)
                memcpy(to + (size_t)x * width, from + source_of(field, 0, brick, x) * width, width);
        }
    }
}

typedef struct brick_job {
    const opr_field *field;
    char *bricks;
    const opr_index_box *voxels; // for a patch
    opr_index_box touched;       // its bricks
} brick_job;

// A shelf is a row of bricks along x.
static void fill_shelf(void *user, size_t shelf)
{
    const brick_job *job = user;
    const opr_field *field = job->field;
    const int *counts = field->cpu.brick_counts;
    const size_t width = opr_type_size(field->type);
    for (int row = 0; row < slices_in_brick(field) * OPR_BRICK_ROW; row++) {
        const size_t y = source_of(field, 1, (int)(shelf % (size_t)counts[1]), row % OPR_BRICK_ROW);
        const size_t z = source_of(field, 2, (int)(shelf / (size_t)counts[1]), row / OPR_BRICK_ROW);
        const char *from = (const char *)field->cpu.rows +
                           (z * (size_t)field->size[1] + y) * (size_t)field->size[0] * width;
        char *to = job->bricks + shelf * (size_t)counts[0] * field->cpu.brick_bytes +
                   (size_t)row * OPR_BRICK_ROW * width;
        if (width == 1)
            fill_rows(field, 1, from, to);
        else if (width == 2)
            fill_rows(field, 2, from, to);
        else
            fill_rows(field, 4, from, to);
    }
}

void opr_cpu_fill_bricks(const opr_field *field, void *bricks)
{
    const int *counts = field->cpu.brick_counts;
    opr_parallel_for((size_t)counts[1] * (size_t)counts[2], 2, fill_shelf,
                     &(brick_job){.field = field, .bricks = bricks});
}

static bool holds(const opr_index_box *box, int axis, size_t voxel)
{
    return voxel - (size_t)box->first[axis] < (size_t)box->size[axis];
}

static void patch_brick(void *user, size_t index)
{
    const brick_job *job = user;
    const opr_field *field = job->field;
    const opr_index_box *box = job->voxels;
    const int *counts = field->cpu.brick_counts, *first = job->touched.first,
              *size = job->touched.size;
    const int n = (int)index, brick[3] = {first[0] + n % size[0], first[1] + n / size[0] % size[1],
                                          first[2] + n / size[0] / size[1]};
    const size_t shelf = (size_t)brick[2] * (size_t)counts[1] + (size_t)brick[1];
    char *to =
        job->bricks + (shelf * (size_t)counts[0] + (size_t)brick[0]) * field->cpu.brick_bytes;
    const size_t width = opr_type_size(field->type);
    for (int row = 0; row < slices_in_brick(field) * OPR_BRICK_ROW;
         row++, to += OPR_BRICK_ROW * width) {
        const size_t y = source_of(field, 1, brick[1], row % OPR_BRICK_ROW);
        const size_t z = source_of(field, 2, brick[2], row / OPR_BRICK_ROW);
        if (!holds(box, 1, y) || !holds(box, 2, z))
            continue;
        const size_t rows_before =
            (z - (size_t)box->first[2]) * (size_t)box->size[1] + y - (size_t)box->first[1];
        const char *from =
            (const char *)field->cpu.rows + rows_before * (size_t)box->size[0] * width;
        for (int place = 0; place < OPR_BRICK_ROW; place++) {
            const size_t x = source_of(field, 0, brick[0], place);
            for (size_t byte = 0; byte < width && holds(box, 0, x); byte++)
                to[(size_t)place * width + byte] = from[(x - (size_t)box->first[0]) * width + byte];
        }
    }
}

void opr_cpu_patch_bricks(const opr_field *field, const opr_index_box *box, void *bricks)
{
    const int *counts = field->cpu.brick_counts;
    brick_job job = {.field = field, .bricks = bricks, .voxels = box};
    int *first = job.touched.first, *size = job.touched.size; // with those that repeat its voxels
    for (int axis = 0; axis < 3; axis++) {
        const int end = (box->first[axis] + box->size[axis]) / OPR_BRICK + 1;
        first[axis] = box->first[axis] < 2 ? 0 : (box->first[axis] - 2) / OPR_BRICK;
        size[axis] = (end < counts[axis] ? end : counts[axis]) - first[axis];
    }
    opr_parallel_for((size_t)size[0] * (size_t)size[1] * (size_t)size[2], 1, patch_brick, &job);
}
