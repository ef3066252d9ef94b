// The marcher, from top to bottom. Start reading here.
//
// The headers in this folder are the common subset of C11 and CUDA C++. A device's entry file
// includes its own device.h, which says how to fetch a voxel, and then this.
#ifndef OPR_KERNELS_PIXEL_H
#define OPR_KERNELS_PIXEL_H

#include "kernels/film.h"
#include "kernels/march.h"

// Renders one pixel and returns the number of samples it took.
OPR_KERNEL int opr_render_pixel(const opr_frame *frame, unsigned variant, int x, int y)
{
    const opr_film *film = &frame->film;
    const opr_ray ray = opr_ray_of_pixel(frame, x, y);
    if (film->display == OPR_DISPLAY_DEPTH) {
        opr_write_pixel(film, x, y, opr_depth_color(film, ray.stops[0] - ray.eye));
        return 0;
    }

    opr_light light = {0, 0, 0, 1, 0};
    if (frame->has_medium) {
        const opr_path path = opr_path_through(&frame->medium, &ray);
        opr_march(frame, variant, &path, ray.start, ray.stops[0], &light);
    }
    opr_write_pixel(film, x, y,
                    film->display == OPR_DISPLAY_SAMPLES
                        ? opr_samples_color(film, light.samples)
                        : opr_color(light.r, light.g, light.b, 1 - light.transmittance));
    return light.samples;
}

#endif
