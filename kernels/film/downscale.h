// Drawing with fewer rays than pixels: one for each cell of `factor` pixels a side.
//
// The first pass makes coarse depth buffers and layers, and an ordinary march draws the coarse
// picture. If that is to be upsampled, each ray gets two stops: the nearest and the farthest depth
// in its cell. The second pass then gives each pixel the colour for its own depth, from the four
// cells around it. So however thin a piece of geometry is, it keeps its outline.
#ifndef OPR_KERNELS_FILM_DOWNSCALE_H
#define OPR_KERNELS_FILM_DOWNSCALE_H

#include "kernels/film/layers.h"

OPR_KERNEL bool opr_is_farther(const opr_camera *camera, float depth, float other)
{
    return (depth > other) == (camera->far_depth > camera->near_depth);
}

OPR_KERNEL bool opr_cell_is_covered(const opr_downscaling *pass, int column, int row)
{
    return (unsigned)(column - pass->covered.first[0]) < (unsigned)pass->covered.size[0] &&
           (unsigned)(row - pass->covered.first[1]) < (unsigned)pass->covered.size[1];
}

// Window depth is too uneven a measure to compare stops by.
OPR_KERNEL float opr_reach_of(const opr_downscaling *pass, int x, int y, float depth)
{
    const opr_ray ray = {{0, 0, 0},
                         {0, 0, 0},
                         (float)(2 * x + 1) / (float)pass->full.width - 1,
                         (float)(2 * y + 1) / (float)pass->full.height - 1,
                         1,
                         0};
    const float height = opr_t_at_depth(&pass->camera, &ray, depth);
    return opr_clamp((height - pass->nearest_height) * pass->per_height, pass->reach_limits.low,
                     pass->reach_limits.high);
}

// ---- From pixels to cells ----

// The nearest and the farthest window depth in a cell, of both buffers.
OPR_KERNEL void opr_find_extremes(const opr_downscaling *pass, int column, int row, float stops[2])
{
    const opr_film *full = &pass->full;
    const int n = pass->factor;
    const int right = opr_min_int(column * n + n, full->width);
    const int top = opr_min_int(row * n + n, full->height);
    float low = FLT_MAX, high = -FLT_MAX;
    for (int buffer = 0; buffer < (full->pixels[1] ? 2 : 1); buffer++)
        for (int y = row * n; y < top; y++)
            for (int x = column * n; x < right; x++) {
                const float depth = full->depth[buffer]
                                        ? opr_read_depth(&pass->camera, full, buffer, x, y)
                                        : pass->camera.far_depth;
                low = opr_min(depth, low);
                high = opr_max(depth, high);
            }
    const bool rises = opr_is_farther(&pass->camera, 1, 0);
    stops[0] = rises ? low : high;
    stops[1] = rises ? high : low;
}

// Without upsampling, the farthest of three depths at the centre, so that a thin line does not
// punch a hole the size of the whole cell.
OPR_KERNEL float opr_central_depth(const opr_downscaling *pass, int buffer, int x, int y)
{
    float depth = opr_read_depth(&pass->camera, &pass->full, buffer, x, y);
    for (int side = 0; side < 2; side++) {
        const float beside =
            opr_read_depth(&pass->camera, &pass->full, buffer, x - side, y + side - 1);
        depth = opr_is_farther(&pass->camera, beside, depth) ? beside : depth;
    }
    return depth;
}

// The marcher only reads what this writes, so the film holds those pointers as constant.
OPR_KERNEL void opr_reduce_cell(const opr_downscaling *pass, int column, int row)
{
    const opr_film *full = &pass->full, *coarse = &pass->coarse;
    const int x = column * pass->factor + pass->factor / 2,
              y = row * pass->factor + pass->factor / 2;
    const size_t index = opr_pixel_index(coarse, column, row);
    float stops[2] = {pass->camera.far_depth, pass->camera.far_depth};
    if (pass->upsamples && opr_cell_is_covered(pass, column, row))
        opr_find_extremes(pass, column, row, stops);
    for (int buffer = 0; buffer < OPR_MAX_DEPTHS; buffer++)
        if (coarse->depth[buffer])
            ((float *)(uintptr_t)coarse->depth[buffer])[index] =
                pass->upsamples ? stops[buffer] : opr_central_depth(pass, buffer, x, y);
    const opr_range reaches = {opr_reach_of(pass, x, y, stops[0]),
                               opr_reach_of(pass, x, y, stops[1])};
    pass->reaches[index] = reaches;

    for (int layer = 0; layer < full->layers.count; layer++) {
        const size_t from = opr_layer_index(full, x, y, layer);
        const size_t to = opr_layer_index(coarse, column, row, layer);
        const opr_rgba c = opr_load_pixel(full->layers.colors, full->layer_format, from);
        const float scale = 1 / opr_full_level(full->layer_format);
        ((float *)(uintptr_t)coarse->layers.depths)[to] = full->layers.depths[from];
        opr_store_floats((void *)(uintptr_t)coarse->layers.colors, to,
                         opr_color(c.r * scale, c.g * scale, c.b * scale, c.a * scale));
    }
}

// ---- From cells to pixels ----

// Four neighbouring cells, which serve all the pixels between their centres.
typedef struct opr_corners {
    int column, row; // of the first, which may be -1
    opr_rgba near[4], far[4];
    opr_range reaches[4];
    bool is_flat; // all stops are alike, so a pixel's depth does not matter
} opr_corners;

// Along either axis: the first of a pixel's two cells.
OPR_KERNEL int opr_cell_before(const opr_downscaling *pass, int pixel)
{
    return (2 * pixel + 1 + pass->factor) / (2 * pass->factor) - 1;
}

OPR_KERNEL void opr_load_corners(const opr_downscaling *pass, int column, int row, opr_corners *out)
{
    const opr_film *coarse = &pass->coarse;
    out->column = column;
    out->row = row;
    out->is_flat = true;
    OPR_UNROLL
    for (int i = 0; i < 4; i++) {
        const size_t index =
            opr_pixel_index(coarse, opr_min_int(opr_max_int(column + i % 2, 0), coarse->width - 1),
                            opr_min_int(opr_max_int(row + i / 2, 0), coarse->height - 1));
        out->near[i] = opr_load_floats(coarse->pixels[0], index);
        out->far[i] = coarse->pixels[1] ? opr_load_floats(coarse->pixels[1], index) : out->near[i];
        out->reaches[i] = pass->reaches[index];
        out->is_flat &= out->reaches[i].low == out->reaches[0].high &&
                        out->reaches[i].high == out->reaches[0].high;
    }
    out->is_flat |= !coarse->pixels[1];
}

OPR_KERNEL opr_rgba opr_mix_colors(opr_rgba a, opr_rgba b, float fraction)
{
    return opr_color(opr_mix(a.r, b.r, fraction), opr_mix(a.g, b.g, fraction),
                     opr_mix(a.b, b.b, fraction), opr_mix(a.a, b.a, fraction));
}

// Joint bilateral upsampling (Kopf and others, 2007). A cell's colour is interpolated between its
// two stops, and counts the less, the farther the pixel's own stop is from both.
OPR_KERNEL opr_rgba opr_color_at_reach(const opr_corners *corners, float across, float up,
                                       float reach)
{
    const float alike = 0.01F; // reaches that differ by less hardly change the weights
    opr_rgba color = opr_color(0, 0, 0, 0);
    float total = 0;
    OPR_UNROLL
    for (int i = 0; i < 4; i++) {
        const opr_range stops = corners->reaches[i];
        const float miss = opr_min(fabsf(reach - stops.low), fabsf(reach - stops.high));
        const float weight =
            (i % 2 ? across : 1 - across) * (i / 2 ? up : 1 - up) / (alike * alike + miss * miss);
        const float share =
            opr_saturate((reach - stops.low) / opr_max(stops.high - stops.low, 1e-9F));
        total += weight;
        color = opr_mix_colors(color, opr_mix_colors(corners->near[i], corners->far[i], share),
                               weight / opr_max(total, 1e-30F));
    }
    return color;
}

OPR_KERNEL void opr_upsample_pixel(const opr_downscaling *pass, const opr_corners *corners, int x,
                                   int y)
{
    const opr_film *full = &pass->full;
    const float per_cell = 1 / (float)pass->factor;
    const float across = opr_saturate(((float)x + 0.5F) * per_cell - 0.5F - (float)corners->column);
    const float up = opr_saturate(((float)y + 0.5F) * per_cell - 0.5F - (float)corners->row);
    const size_t index = opr_pixel_index(full, x, y);
    for (int buffer = 0; buffer < OPR_MAX_DEPTHS && full->pixels[buffer]; buffer++) {
        opr_rgba color;
        if (corners->is_flat) {
            color = opr_mix_colors(opr_mix_colors(corners->far[0], corners->far[1], across),
                                   opr_mix_colors(corners->far[2], corners->far[3], across), up);
        } else {
            const float depth = full->depth[buffer]
                                    ? opr_read_depth(&pass->camera, full, buffer, x, y)
                                    : pass->camera.far_depth;
            color = opr_color_at_reach(corners, across, up, opr_reach_of(pass, x, y, depth));
        }
        opr_store_pixel(full->pixels[buffer], full->pixel_format, index, color);
    }
    if (full->surface_depth)
        full->surface_depth[index] =
            pass->coarse
                .surface_depth[opr_pixel_index(&pass->coarse, x / pass->factor, y / pass->factor)];
}

// Whether any of four cells, from this one on, may show a volume.
OPR_KERNEL bool opr_corners_are_covered(const opr_downscaling *pass, int column, int row)
{
    return (unsigned)(column + 1 - pass->covered.first[0]) <= (unsigned)pass->covered.size[0] &&
           (unsigned)(row + 1 - pass->covered.first[1]) <= (unsigned)pass->covered.size[1];
}

#endif
