// The two ends of a convolution pass. What lies between them is arranged for each device.
#ifndef OPR_KERNELS_FILM_CONVOLVE_H
#define OPR_KERNELS_FILM_CONVOLVE_H

#include "kernels/film/pixels.h"

// What kind of pass it is. On the GPU this is a compile-time constant: with a small kernel, the two
// ends would otherwise cost as much as the sums.
typedef struct opr_pass_kind {
    opr_pixel_format source_format;
    bool transposed; // only such a pass has a threshold, or changes the format
} opr_pass_kind;

// Any position may be read: the edges extend outwards.
OPR_KERNEL unsigned opr_filter_index(const opr_filter_pass *pass, int x, int y)
{
    const unsigned column = (unsigned)opr_min_int(opr_max_int(x, 0), pass->width - 1);
    const unsigned row = (unsigned)opr_min_int(opr_max_int(y, 0), pass->height - 1);
    return row * (unsigned)pass->width + column;
}

// In the source's own levels.
OPR_KERNEL opr_rgba opr_filter_read(const opr_filter_pass *pass, opr_pass_kind kind, int x, int y)
{
    const opr_rgba c =
        opr_load_pixel(pass->source, kind.source_format, opr_filter_index(pass, x, y));
    if (!kind.transposed)
        return c;
    const float t = pass->threshold * opr_full_level(kind.source_format);
    const float least = t > 0 ? 0 : -FLT_MAX;
    return opr_color(opr_max(c.r - t, least), opr_max(c.g - t, least), opr_max(c.b - t, least),
                     c.a);
}

OPR_KERNEL void opr_accumulate(opr_rgba *sum, opr_rgba color, float weight)
{
    sum->r += weight * color.r;
    sum->g += weight * color.g;
    sum->b += weight * color.b;
    sum->a += weight * color.a;
}

// `with_original` says whether the pass has one.
OPR_KERNEL void opr_filter_write(const opr_filter_pass *pass, opr_pass_kind kind,
                                 bool with_original, int x, int y, opr_rgba sum)
{
    const opr_pixel_format format = kind.transposed ? pass->pixel_format : kind.source_format;
    const unsigned index = kind.transposed ? (unsigned)x * (unsigned)pass->height + (unsigned)y
                                           : (unsigned)y * (unsigned)pass->width + (unsigned)x;
    const float unit = 1 / opr_full_level(kind.source_format);
    opr_rgba color = opr_color(sum.r * unit, sum.g * unit, sum.b * unit, sum.a * unit);
    if (with_original) {
        const opr_rgba original = opr_load_pixel(pass->original, format, index);
        opr_accumulate(&color, original, pass->original_share / opr_full_level(format));
        color.a = original.a / opr_full_level(format);
    }
    opr_store_pixel(pass->pixels, format, index, color);
}

#endif
