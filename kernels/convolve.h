// The two ends of a convolution pass. What lies between them is arranged for each device.
#ifndef OPR_KERNELS_CONVOLVE_H
#define OPR_KERNELS_CONVOLVE_H

#include "kernels/pixels.h"

// Any position may be read: the edges extend outwards.
OPR_KERNEL opr_rgba opr_filter_read(const opr_filter_pass *pass, int x, int y)
{
    const size_t column = (size_t)opr_min_int(opr_max_int(x, 0), pass->width - 1);
    const size_t row = (size_t)opr_min_int(opr_max_int(y, 0), pass->height - 1);
    const opr_rgba c =
        opr_load_pixel(pass->source, pass->source_format, row * (size_t)pass->width + column);
    const float t = pass->threshold;
    return t > 0 ? opr_color(opr_max(c.r - t, 0), opr_max(c.g - t, 0), opr_max(c.b - t, 0), c.a)
                 : c;
}

OPR_KERNEL void opr_accumulate(opr_rgba *sum, opr_rgba color, float weight)
{
    sum->r += weight * color.r;
    sum->g += weight * color.g;
    sum->b += weight * color.b;
    sum->a += weight * color.a;
}

OPR_KERNEL void opr_filter_write(const opr_filter_pass *pass, int x, int y, opr_rgba sum)
{
    const size_t index = pass->transposed ? (size_t)x * (size_t)pass->height + (size_t)y
                                          : (size_t)y * (size_t)pass->width + (size_t)x;
    if (pass->original) {
        const opr_rgba original = opr_load_pixel(pass->original, pass->pixel_format, index);
        opr_accumulate(&sum, original, pass->original_share);
        sum.a = original.a;
    }
    opr_store_pixel(pass->pixels, pass->pixel_format, index, sum);
}

#endif
