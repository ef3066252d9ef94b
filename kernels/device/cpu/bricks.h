// The order in which the CPU keeps voxels: in cubic bricks, so that rays in any direction stay
// within a few pages and cache lines.
//
// A brick repeats its neighbours' voxels, or at the volume's faces its own: one layer below and two
// above. Everything that a sample and its gradient need then lies at fixed offsets from one voxel.
#ifndef OPR_KERNELS_DEVICE_CPU_BRICKS_H
#define OPR_KERNELS_DEVICE_CPU_BRICKS_H

#include "kernels/passes.h"

enum {
    OPR_BRICK_BITS = 5,
    OPR_BRICK = 1 << OPR_BRICK_BITS, // voxels a side, without the repeats
    OPR_BRICK_ROW = OPR_BRICK + 3,
    OPR_BRICK_SLICE = OPR_BRICK_ROW * OPR_BRICK_ROW,
};

// Fills in the field's brick sizes, and returns the bytes that all bricks need.
size_t opr_cpu_plan_bricks(opr_field *field);

// Copies `field->cpu.rows` into that memory.
void opr_cpu_fill_bricks(const opr_field *field, void *bricks);

// The same where `field->cpu.rows` holds only this box of the voxels.
void opr_cpu_patch_bricks(const opr_field *field, const opr_index_box *box, void *bricks);

#endif
