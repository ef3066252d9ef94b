// From a pixel to its ray and stops, and the colours of the diagnostic displays.
#ifndef OPR_KERNELS_FILM_H
#define OPR_KERNELS_FILM_H

#include "kernels/pixels.h"
#include "kernels/ray.h"

OPR_KERNEL float opr_read_depth(const opr_frame *frame, int stop, int x, int y)
{
    const opr_film *film = &frame->film;
    const size_t index =
        (size_t)opr_min_int(y, film->depth_height - 1) * (size_t)film->depth_width +
        (size_t)opr_min_int(x, film->depth_width - 1);
    if (film->depth_encoding == OPR_DEPTH_FLOAT) {
        const float depth = ((const float *)film->depth[stop])[index];
        return opr_is_finite(depth) ? depth : frame->camera.far_depth;
    }
    const uint32_t word = ((const uint32_t *)film->depth[stop])[index];
    const uint32_t bits = film->depth_encoding == OPR_DEPTH_HIGH_24 ? word >> 8 : word & 0xffffffU;
    return opr_divide_exactly((float)bits, 16777215.0F);
}

// A downscaled pixel takes the farthest of three depths at its centre, so that a thin line does
// not punch a hole the size of the whole square.
OPR_KERNEL float opr_stop_of_pixel(const opr_frame *frame, const opr_ray *ray, int stop, int x,
                                   int y)
{
    const opr_camera *camera = &frame->camera;
    if (!frame->film.depth[stop])
        return opr_t_between_planes(camera, ray, 0, 1);
    const int n = frame->film.downscale, centre_x = x * n + n / 2, centre_y = y * n + n / 2;
    float depth = opr_read_depth(frame, stop, centre_x, centre_y);
    for (int side = 0; side < 2 && n > 1; side++) {
        const float beside = opr_read_depth(frame, stop, centre_x - side, centre_y + side - 1);
        depth = (beside > depth) == (camera->far_depth > camera->near_depth) ? beside : depth;
    }
    return opr_t_at_depth(camera, ray, depth);
}

// Without its stops.
OPR_KERNEL opr_ray opr_ray_at(const opr_frame *frame, int x, int y)
{
    const opr_film *film = &frame->film;
    const int n = film->downscale, width = film->depth_width, height = film->depth_height;
    return opr_ray_through(&frame->camera, (float)((2 * x + 1) * n - width) / (float)width,
                           (float)((2 * y + 1) * n - height) / (float)height);
}

// `nearer` is the depth buffer that gave the first stop.
OPR_KERNEL opr_ray opr_ray_of_pixel(const opr_frame *frame, int stops, int x, int y, int *nearer)
{
    opr_ray ray = opr_ray_at(frame, x, y);
    const float a = opr_stop_of_pixel(frame, &ray, 0, x, y);
    const float b = stops > 1 ? opr_stop_of_pixel(frame, &ray, 1, x, y) : a;
    *nearer = stops > 1 && b < a;
    ray.stops[0] = *nearer ? b : a;
    ray.stops[1] = *nearer ? a : b;
    return ray;
}

// How far a pixel's lattice is moved, from 0 up to one step. Neighbours are evenly spread: the
// factors are 2^32 over the plastic number and over its square.
OPR_KERNEL float opr_lattice_shift(const opr_frame *frame, int x, int y)
{
    const uint32_t noise = (uint32_t)x * 3242174889U + (uint32_t)y * 2447445414U;
    return frame->jitter ? (float)(noise >> 16) * 0x1p-16F : 0;
}

OPR_KERNEL size_t opr_pixel_index(const opr_film *film, int x, int y)
{
    return (size_t)y * (size_t)film->width + (size_t)x;
}

OPR_KERNEL float opr_display_level(const opr_film *film, float amount)
{
    return opr_saturate((amount - film->display_low) * film->display_scale);
}

OPR_KERNEL opr_rgba opr_depth_color(const opr_frame *frame, int buffer, int x, int y)
{
    const opr_ray ray = opr_ray_at(frame, x, y);
    const float eye = frame->camera.eye_height * ray.steps_per_height;
    const float grey =
        1 - opr_display_level(&frame->film, opr_stop_of_pixel(frame, &ray, buffer, x, y) - eye);
    return opr_color(grey, grey, grey, 1);
}

OPR_KERNEL opr_rgba opr_samples_color(const opr_film *film, int samples)
{
    const float heat = 3 * opr_display_level(film, (float)samples);
    return opr_color(opr_saturate(heat), opr_saturate(heat - 1), opr_saturate(heat - 2), 1);
}

#endif
