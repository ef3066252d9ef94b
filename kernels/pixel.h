// The marcher, from top to bottom. Start reading here.
//
// The headers in this folder are the common subset of C11 and CUDA C++. A device's entry file
// includes its own device.h, which says how to fetch a voxel, and then this.
#ifndef OPR_KERNELS_PIXEL_H
#define OPR_KERNELS_PIXEL_H

#include "kernels/film.h"
#include "kernels/march.h"

OPR_KERNEL opr_rgba opr_color_at_stop(const opr_frame *frame, const opr_ray *ray, float stop,
                                      const opr_light *light)
{
    const opr_film *film = &frame->film;
    if (film->display == OPR_DISPLAY_DEPTH)
        return opr_depth_color(film, stop - frame->camera.eye_height * ray->steps_per_height);
    if (film->display == OPR_DISPLAY_SAMPLES)
        return opr_samples_color(film, light->samples);
    return opr_color(light->r, light->g, light->b, 1 - light->transmittance);
}

// Renders one pixel and returns the number of samples it took.
OPR_KERNEL int opr_render_pixel(const opr_frame *frame, unsigned variant, int x, int y)
{
    const opr_film *film = &frame->film;
    const size_t index = opr_pixel_index(film, x, y);
    const bool extras = variant & OPR_VARIANT_EXTRAS;
    const int stops = extras && film->pixels[1] ? 2 : 1;
    int nearer = 0;
    const opr_ray ray = opr_ray_of_pixel(frame, stops, x, y, &nearer);
    const opr_path path = opr_path_through(&frame->medium, &ray);

    opr_light light = {0, 0, 0, 1, 0, FLT_MAX};
    float from = ray.start;
    for (int i = 0; i < stops; i++) {
        const float stop = i == 0 ? ray.stops[0] : ray.stops[1];
        if (frame->has_medium)
            opr_march(frame, variant, &path, from, stop, &light);
        from = opr_max(from, stop);
        opr_store_pixel(i == nearer ? film->pixels[0] : film->pixels[1], film->pixel_format, index,
                        opr_color_at_stop(frame, &ray, stop, &light));
    }
    if (extras && film->surface_depth)
        film->surface_depth[index] =
            light.surface < FLT_MAX ? opr_depth_at_t(&frame->camera, &ray, light.surface) : NAN;
    return light.samples;
}

#endif
