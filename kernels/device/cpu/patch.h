// Renders a patch of tiles. The two entry files compile this for different instruction sets.
#ifndef OPR_KERNELS_DEVICE_CPU_PATCH_H
#define OPR_KERNELS_DEVICE_CPU_PATCH_H

// These two passes turn selections into branches, which keeps loops from becoming vector code.
#ifndef __clang__
#pragma GCC optimize("no-thread-jumps", "no-tree-pre")
#endif

#include "kernels/device/cpu/fetch.h"
#include "kernels/device/cpu/kernels.h"
#include "kernels/integrator/tile.h"

OPR_KERNEL uint64_t opr_render_tiles(const opr_launch_params *shared, unsigned features, int left,
                                     int bottom)
{
    // With a copy, the compiler knows that writing a pixel cannot change the parameters.
    const opr_launch_params params = *shared;
    const int right = opr_min_int(left + OPR_PATCH, params.film.width);
    const int top = opr_min_int(bottom + OPR_PATCH, params.film.height);
    uint64_t samples = 0;
    for (int y = bottom; y < top; y++)
        for (int x = left; x < right; x++) {
            const int column = x / OPR_TILE_WIDTH, row = y / OPR_TILE_HEIGHT;
            const bool is_covered = opr_tile_is_covered(&params.film, column, row);
            if (!is_covered && opr_writes_pixels(&params.pass))
                opr_clear_pixel(&params.film, x, y);
            else if (is_covered && x % OPR_TILE_WIDTH == 0 && y % OPR_TILE_HEIGHT == 0)
                samples += opr_render_tile(&params, features, column, row);
        }
    return samples;
}

// A branch for each batch costs a CPU little, so most features stay run-time flags. There are just
// three copies of the marcher, each in a function of its own.
OPR_CALLED uint64_t opr_render_plain(const opr_launch_params *params, unsigned features, int left,
                                     int bottom)
{
    const unsigned plain =
        OPR_SAMPLING_FEATURES & ~(unsigned)(OPR_FEATURE_SHADOWED | OPR_FEATURE_LAMPS);
    return opr_render_tiles(params, features & plain, left, bottom);
}

OPR_CALLED uint64_t opr_render_general(const opr_launch_params *params, unsigned features, int left,
                                       int bottom)
{
    return opr_render_tiles(
        params, (features & (OPR_SAMPLING_FEATURES | OPR_FEATURE_PAGED)) | OPR_GENERAL_FEATURES,
        left, bottom);
}

OPR_CALLED uint64_t opr_render_multi(const opr_launch_params *params, unsigned features, int left,
                                     int bottom)
{
    return opr_render_tiles(params, features | OPR_FEATURE_MULTI | OPR_GENERAL_FEATURES, left,
                            bottom);
}

static uint64_t opr_render_patch(const opr_launch_params *params, unsigned features, int left,
                                 int bottom)
{
    if (features & OPR_FEATURE_MULTI)
        return opr_render_multi(params, features, left, bottom);
    return features & (OPR_GENERAL_FEATURES | OPR_FEATURE_SHADOWED | OPR_FEATURE_LAMPS |
                       OPR_FEATURE_PAGED)
               ? opr_render_general(params, features, left, bottom)
               : opr_render_plain(params, features, left, bottom);
}

#endif
