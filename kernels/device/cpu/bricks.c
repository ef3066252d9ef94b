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

static void fill_row(const opr_field *field, size_t width, const char *from, int brick, char *to)
{
    const size_t first = source_of(field, 0, brick, 0);
    if (source_of(field, 0, brick, OPR_BRICK_ROW - 1) - first == OPR_BRICK_ROW - 1) {
        memcpy(to, from + first * width, OPR_BRICK_ROW * width);
        return;
    }
    for (int x = 0; x < OPR_BRICK_ROW; x++)
        for (size_t byte = 0; byte < width; byte++)
            *to++ = from[source_of(field, 0, brick, x) * width + byte];
}

void opr_cpu_fill_bricks(const opr_field *field, void *bricks)
{
    const int *counts = field->cpu.brick_counts;
    const size_t width = opr_type_size(field->type);
    const size_t shelves = (size_t)counts[1] * (size_t)counts[2];
#pragma omp parallel for schedule(static)
    for (size_t shelf = 0; shelf < shelves; shelf++)
        for (int row = 0; row < slices_in_brick(field) * OPR_BRICK_ROW; row++) {
            const size_t y =
                source_of(field, 1, (int)(shelf % (size_t)counts[1]), row % OPR_BRICK_ROW);
            const size_t z =
                source_of(field, 2, (int)(shelf / (size_t)counts[1]), row / OPR_BRICK_ROW);
            const char *from = (const char *)field->cpu.rows +
                               (z * (size_t)field->size[1] + y) * (size_t)field->size[0] * width;
            char *to = (char *)bricks + shelf * (size_t)counts[0] * field->cpu.brick_bytes +
                       (size_t)row * OPR_BRICK_ROW * width;
            for (int brick = 0; brick < counts[0]; brick++, to += field->cpu.brick_bytes)
                fill_row(field, width, from, brick, to);
        }
}

static bool holds(const opr_index_box *box, int axis, size_t voxel)
{
    return voxel - (size_t)box->first[axis] < (size_t)box->size[axis];
}

static void patch_brick(const opr_field *field, const opr_index_box *box, const int brick[3],
                        char *to)
{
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
    int first[3], last[3]; // with those that repeat its voxels
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = box->first[axis] < 2 ? 0 : (box->first[axis] - 2) / OPR_BRICK;
        last[axis] = (box->first[axis] + box->size[axis]) / OPR_BRICK;
        last[axis] = last[axis] < counts[axis] ? last[axis] : counts[axis] - 1;
    }
#pragma omp parallel for collapse(3) schedule(dynamic)
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            for (int x = first[0]; x <= last[0]; x++) {
                const size_t index =
                    ((size_t)z * (size_t)counts[1] + (size_t)y) * (size_t)counts[0] + (size_t)x;
                patch_brick(field, box, (int[]){x, y, z},
                            (char *)bricks + index * field->cpu.brick_bytes);
            }
}
