// Renders a patch of tiles. The two entry files compile this for different instruction sets.
#ifndef OPR_KERNELS_CPU_PATCH_H
#define OPR_KERNELS_CPU_PATCH_H

// These two passes turn selections into branches, which keeps loops from becoming vector code.
#ifndef __clang__
#pragma GCC optimize("no-thread-jumps", "no-tree-pre")
#endif

#include "kernels/cpu/fetch.h"
#include "kernels/cpu/kernels.h"
#include "kernels/tile.h"

// The variant is no constant here: a branch for each batch costs a CPU nothing.
static uint64_t opr_render_patch(const opr_frame *shared, unsigned variant, int left, int bottom)
{
    // With a copy, the compiler knows that writing a pixel cannot change the frame.
    const opr_frame frame = *shared;
    const int right = opr_min_int(left + OPR_PATCH, frame.film.width);
    const int top = opr_min_int(bottom + OPR_PATCH, frame.film.height);
    uint64_t samples = 0;
    for (int y = bottom; y < top; y++)
        for (int x = left; x < right; x++) {
            const int column = x / OPR_TILE_WIDTH, row = y / OPR_TILE_HEIGHT;
            if (!opr_tile_is_covered(&frame.film, column, row))
                opr_clear_pixel(&frame.film, x, y);
            else if (x % OPR_TILE_WIDTH == 0 && y % OPR_TILE_HEIGHT == 0)
                samples += opr_render_tile(&frame, variant, column, row);
        }
    return samples;
}

#endif
