// Runs the passes of film/downscale.h on every core.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/device.h"

#include "kernels/film/downscale.h"

static void reduce_row(void *user, size_t row)
{
    const opr_downscaling pass = *(const opr_downscaling *)user; // which no store can change
    for (int column = 0; column < pass.coarse.width; column++)
        opr_reduce_cell(&pass, column, (int)row);
}

void opr_cpu_reduce_cells(const opr_downscaling *pass)
{
    opr_downscaling shared = *pass;
    opr_parallel_for((size_t)pass->coarse.height, 4, reduce_row, &shared);
}

// The pixels between the centres of four cells.
static void upsample_between(const opr_downscaling *pass, int column, int row)
{
    const int n = pass->factor, left = column * n + n / 2, bottom = row * n + n / 2;
    const int right = opr_min_int(left + n, pass->full.width);
    const int top = opr_min_int(bottom + n, pass->full.height);
    if (!opr_corners_are_covered(pass, column, row)) {
        for (int y = opr_max_int(bottom, 0); y < top; y++)
            for (int x = opr_max_int(left, 0); x < right; x++)
                opr_clear_pixel(&pass->full, x, y);
        return;
    }
    opr_corners corners;
    opr_load_corners(pass, column, row, &corners);
    for (int y = opr_max_int(bottom, 0); y < top; y++)
        for (int x = opr_max_int(left, 0); x < right; x++)
            opr_upsample_pixel(pass, &corners, x, y);
}

static void upsample_below(void *user, size_t row)
{
    const opr_downscaling pass = *(const opr_downscaling *)user;
    for (int column = -1; column < pass.coarse.width; column++)
        upsample_between(&pass, column, (int)row - 1);
}

void opr_cpu_upsample(const opr_downscaling *pass)
{
    opr_downscaling shared = *pass;
    opr_parallel_for((size_t)pass->coarse.height + 1, 2, upsample_below, &shared);
}
