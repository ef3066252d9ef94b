// Convolution on the CPU, a tile at a time. Each source row is converted once for the whole tile.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/device.h"

#include "kernels/film/convolve.h"

enum { TILE_WIDTH = 64, TILE_HEIGHT = 32 };

static size_t tiles_across(int length, int side)
{
    return ((size_t)length + (size_t)side - 1) / (size_t)side;
}

static void convolve_tile(void *user, size_t tile)
{
    const opr_filter_pass *pass = user;
    const size_t columns = tiles_across(pass->width, TILE_WIDTH);
    const int left = (int)(tile % columns) * TILE_WIDTH,
              bottom = (int)(tile / columns) * TILE_HEIGHT;
    const opr_pass_kind kind = {pass->source_format, pass->transposed};
    const int width = opr_min_int(TILE_WIDTH, pass->width - left);
    const int height = opr_min_int(TILE_HEIGHT, pass->height - bottom);
    opr_rgba sums[TILE_HEIGHT][TILE_WIDTH] = {0};
    opr_rgba line[TILE_WIDTH + OPR_MAX_KERNEL_SIDE] = {0};
    for (int row = 0; row < height + pass->rows - 1; row++) {
        for (int x = 0; x < width + pass->columns - 1; x++)
            line[x] = opr_filter_read(pass, kind, left + x - pass->anchor_x,
                                      bottom + row - pass->anchor_y);
        for (int y = opr_max_int(row - pass->rows + 1, 0); y <= opr_min_int(row, height - 1); y++)
            for (int i = 0; i < pass->columns; i++) {
                const float weight = pass->weights[i * pass->padded_rows + row - y];
                for (int x = 0; x < width; x++)
                    opr_accumulate(&sums[y][x], line[x + i], weight);
            }
    }
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            opr_filter_write(pass, kind, pass->original != NULL, left + x, bottom + y, sums[y][x]);
}

void opr_cpu_convolve(const opr_filter_pass *pass)
{
    opr_filter_pass shared = *pass;
    opr_parallel_for(tiles_across(pass->width, TILE_WIDTH) *
                         tiles_across(pass->height, TILE_HEIGHT),
                     1, convolve_tile, &shared);
}
