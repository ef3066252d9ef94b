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

OPR_KERNEL uint64_t opr_render_tiles(const opr_frame *shared, unsigned variant, int left,
                                     int bottom)
{
    // With a copy, the compiler knows that writing a pixel cannot change the frame.
    const opr_frame frame = *shared;
    const int right = opr_min_int(left + OPR_PATCH, frame.film.width);
    const int top = opr_min_int(bottom + OPR_PATCH, frame.film.height);
    uint64_t samples = 0;
    for (int y = bottom; y < top; y++)
        for (int x = left; x < right; x++) {
            const int column = x / OPR_TILE_WIDTH, row = y / OPR_TILE_HEIGHT;
            const bool is_covered = opr_tile_is_covered(&frame.film, column, row);
            if (!is_covered && !frame.leg.kind)
                opr_clear_pixel(&frame.film, x, y);
            else if (is_covered && x % OPR_TILE_WIDTH == 0 && y % OPR_TILE_HEIGHT == 0)
                samples += opr_render_tile(&frame, variant, column, row);
        }
    return samples;
}

// A branch for each batch costs a CPU little, so there are just three copies, each in a function of
// its own: for the plainest frames, for those with extras, and for mixtures.
OPR_CALLED uint64_t opr_render_plain(const opr_frame *frame, unsigned variant, int left, int bottom)
{
    return opr_render_tiles(frame, variant & (OPR_VARIANT_EXTRAS - 1), left, bottom);
}

OPR_CALLED uint64_t opr_render_extras(const opr_frame *frame, unsigned variant, int left,
                                      int bottom)
{
    return opr_render_tiles(frame, (variant & (OPR_VARIANT_MIXTURE - 1)) | OPR_VARIANT_EXTRAS, left,
                            bottom);
}

OPR_CALLED uint64_t opr_render_mixture(const opr_frame *frame, unsigned variant, int left,
                                       int bottom)
{
    return opr_render_tiles(frame, variant | OPR_VARIANT_MIXTURE | OPR_VARIANT_EXTRAS, left,
                            bottom);
}

static uint64_t opr_render_patch(const opr_frame *frame, unsigned variant, int left, int bottom)
{
    if (variant & OPR_VARIANT_MIXTURE)
        return opr_render_mixture(frame, variant, left, bottom);
    return variant & (OPR_VARIANT_EXTRAS | OPR_VARIANT_SHADOWED)
               ? opr_render_extras(frame, variant, left, bottom)
               : opr_render_plain(frame, variant, left, bottom);
}

#endif
