// Reading depth and writing pixels.
#ifndef OPR_KERNELS_FILM_H
#define OPR_KERNELS_FILM_H

#include "kernels/ray.h"

OPR_KERNEL float opr_read_depth(const opr_film *film, int x, int y)
{
    if (!film->depth)
        return 1;
    const size_t index = (size_t)y * (size_t)film->depth_width + (size_t)x;
    if (film->depth_encoding == OPR_DEPTH_FLOAT) {
        const float depth = ((const float *)film->depth)[index];
        return opr_is_finite(depth) ? opr_saturate(depth) : 1;
    }
    const uint32_t word = ((const uint32_t *)film->depth)[index];
    const uint32_t bits = film->depth_encoding == OPR_DEPTH_HIGH_24 ? word >> 8 : word & 0xffffffU;
    return opr_divide_exactly((float)bits, 16777215.0F);
}

OPR_KERNEL float opr_read_depth_near(const opr_film *film, int x, int y)
{
    return opr_read_depth(film, opr_min_int(x, film->depth_width - 1),
                          opr_min_int(y, film->depth_height - 1));
}

// A downscaled pixel takes the farthest of three depths at its centre, so that a thin line does
// not punch a hole the size of the whole square.
OPR_KERNEL opr_ray opr_ray_of_pixel(const opr_frame *frame, int x, int y)
{
    const opr_film *film = &frame->film;
    const int n = film->downscale, centre_x = x * n + n / 2, centre_y = y * n + n / 2;
    float depth = opr_read_depth_near(film, centre_x, centre_y);
    if (n > 1)
        depth = opr_max(depth, opr_max(opr_read_depth_near(film, centre_x - 1, centre_y),
                                       opr_read_depth_near(film, centre_x, centre_y - 1)));
    const float screen_x = (float)((2 * x + 1) * n - film->depth_width) / (float)film->depth_width;
    const float screen_y =
        (float)((2 * y + 1) * n - film->depth_height) / (float)film->depth_height;
    return opr_ray_through(&frame->camera, screen_x, screen_y, depth);
}

OPR_KERNEL uint32_t opr_to_byte(float level)
{
    return (uint32_t)(opr_saturate(level) * 255 + 0.5F);
}

OPR_KERNEL void opr_write_pixel(const opr_film *film, int x, int y, opr_rgba color)
{
    const size_t index = (size_t)y * (size_t)film->width + (size_t)x;
    if (film->pixel_format == OPR_PIXEL_RGBA32F)
        ((opr_rgba *)film->pixels)[index] = color;
    else
        opr_store_bytes(film->pixels, index,
                        opr_to_byte(color.r) | opr_to_byte(color.g) << 8 |
                            opr_to_byte(color.b) << 16 | opr_to_byte(color.a) << 24);
}

OPR_KERNEL float opr_display_level(const opr_film *film, float amount)
{
    return opr_saturate((amount - film->display_low) * film->display_scale);
}

OPR_KERNEL opr_rgba opr_depth_color(const opr_film *film, float steps)
{
    const float grey = 1 - opr_display_level(film, steps);
    return opr_color(grey, grey, grey, 1);
}

OPR_KERNEL opr_rgba opr_samples_color(const opr_film *film, int samples)
{
    const float heat = 3 * opr_display_level(film, (float)samples);
    return opr_color(opr_saturate(heat), opr_saturate(heat - 1), opr_saturate(heat - 2), 1);
}

#endif
