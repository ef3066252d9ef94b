// Runs the passes of film/downscale.h on every core.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/device.h"

#include "kernels/film/downscale.h"

void opr_cpu_reduce_cells(const opr_downscaling *shared)
{
    const opr_downscaling pass = *shared; // which no store can change
#pragma omp parallel for schedule(dynamic, 4) firstprivate(pass)
    for (int row = 0; row < pass.coarse.height; row++)
        for (int column = 0; column < pass.coarse.width; column++)
            opr_reduce_cell(&pass, column, row);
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

void opr_cpu_upsample(const opr_downscaling *shared)
{
    const opr_downscaling pass = *shared;
#pragma omp parallel for schedule(dynamic, 2) firstprivate(pass)
    for (int row = -1; row < pass.coarse.height; row++)
        for (int column = -1; column < pass.coarse.width; column++)
            upsample_between(&pass, column, row);
}
