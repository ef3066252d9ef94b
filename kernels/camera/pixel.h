// From a pixel of the film to its ray, its jitter, and the t at which the scene's geometry stops
// it.
#ifndef OPR_KERNELS_CAMERA_PIXEL_H
#define OPR_KERNELS_CAMERA_PIXEL_H

#include "kernels/camera/ray.h"

// Through the pixel's centre.
OPR_KERNEL opr_ray opr_pixel_ray(const opr_launch_params *params, int x, int y)
{
    const int width = params->film.width, height = params->film.height;
    return opr_ray_through(&params->camera, (float)(2 * x + 1 - width) / (float)width,
                           (float)(2 * y + 1 - height) / (float)height);
}

// How far a pixel's samples are moved along its ray, from 0 up to one step. That turns the rings of
// regular sampling into fine noise. The offsets are the R2 low-discrepancy sequence, which spreads
// neighbours evenly: the factors are 2^32 over the plastic number and over its square.
OPR_KERNEL float opr_pixel_jitter(const opr_launch_params *params, int x, int y)
{
    const uint32_t noise =
        (uint32_t)x * 3242174889U + (uint32_t)y * 2447445414U + params->jitter_shift;
    return params->jitter ? (float)(noise >> 16) * 0x1p-16F : 0;
}

// Window depth.
OPR_KERNEL float opr_read_depth(const opr_camera *camera, const opr_film *film, int buffer, int x,
                                int y)
{
    const size_t index = (size_t)opr_min_int(y, film->height - 1) * (size_t)film->width +
                         (size_t)opr_min_int(x, film->width - 1);
    if (film->depth_encoding == OPR_DEPTH_FLOAT) {
        const float depth = ((const float *)film->depth[buffer])[index];
        return opr_is_finite(depth) ? depth : camera->far_depth;
    }
    const uint32_t word = ((const uint32_t *)film->depth[buffer])[index];
    const uint32_t bits = film->depth_encoding == OPR_DEPTH_HIGH_24 ? word >> 8 : word & 0xffffffU;
    return opr_divide_exactly((float)bits, 16777215.0F);
}

// Depth termination: where one of the depth buffers stops a pixel's ray. Without a buffer that is
// the far plane.
OPR_KERNEL float opr_t_at_geometry(const opr_launch_params *params, const opr_ray *ray, int buffer,
                                   int x, int y)
{
    const opr_camera *camera = &params->camera;
    if (!params->film.depth[buffer])
        return opr_t_between_planes(camera, ray, 0, 1);
    return opr_t_at_depth(camera, ray, opr_read_depth(camera, &params->film, buffer, x, y));
}

#endif
