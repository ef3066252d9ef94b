// From a ray's result to its pixel.
#ifndef OPR_KERNELS_FILM_FILM_H
#define OPR_KERNELS_FILM_FILM_H

#include "kernels/camera/pixel.h"
#include "kernels/film/pixels.h"

OPR_KERNEL size_t opr_pixel_index(const opr_film *film, int x, int y)
{
    return (size_t)y * (size_t)film->width + (size_t)x;
}

OPR_KERNEL bool opr_is_on_film(const opr_film *film, int x, int y)
{
    return x < film->width && y < film->height;
}

// The premultiplied colour of a pixel whose ray has gathered `light`. A ray that early termination
// has ended is scaled up to full opacity, so that a bright background cannot show through bone.
OPR_KERNEL opr_rgba opr_premultiplied(const opr_launch_params *params, opr_vec3 light,
                                      float transmittance)
{
    const float gain = transmittance <= params->end_transmittance ? params->ended_gain : 1;
    const float unit = gain * params->light_unit;
    return opr_color(light.x * unit, light.y * unit, light.z * unit,
                     opr_min((1 - transmittance) * gain, 1));
}

OPR_KERNEL float opr_display_level(const opr_film *film, float amount)
{
    return opr_saturate((amount - film->display_low) * film->display_scale);
}

// The depth display: white where the ray stops near the eye, black where far. Here and below the
// ray is made again, which costs less than keeping it in registers throughout the march.
OPR_KERNEL opr_rgba opr_depth_color(const opr_launch_params *params, int buffer, int x, int y)
{
    const opr_ray ray = opr_pixel_ray(params, x, y);
    const float t_eye = params->camera.eye_height * ray.steps_per_height;
    const float grey =
        1 - opr_display_level(&params->film, opr_t_at_geometry(params, &ray, buffer, x, y) - t_eye);
    return opr_color(grey, grey, grey, 1);
}

// The samples display: from black through red and yellow to white.
OPR_KERNEL opr_rgba opr_samples_color(const opr_film *film, int samples)
{
    const float heat = 3 * opr_display_level(film, (float)samples);
    return opr_color(opr_saturate(heat), opr_saturate(heat - 1), opr_saturate(heat - 2), 1);
}

// Writes to the picture that goes with one of the depth buffers: the colour, or another display.
OPR_KERNEL void opr_write_pixel(const opr_launch_params *params, int buffer, int x, int y,
                                opr_rgba color, int samples)
{
    const opr_film *film = &params->film;
    if (film->display == OPR_DISPLAY_DEPTH)
        color = opr_depth_color(params, buffer, x, y);
    if (film->display == OPR_DISPLAY_SAMPLES)
        color = opr_samples_color(film, samples);
    if (film->display == OPR_DISPLAY_TRANSMITTANCE)
        color = opr_color(1 - color.a, 1 - color.a, 1 - color.a, 1);
    opr_store_pixel(buffer ? film->pixels[1] : film->pixels[0], film->pixel_format,
                    opr_pixel_index(film, x, y), color);
}

// `t` is on the pixel's jittered lattice, and FLT_MAX if the ray met no surface.
OPR_KERNEL void opr_write_surface_depth(const opr_launch_params *params, int x, int y, float t)
{
    const opr_ray ray = opr_pixel_ray(params, x, y);
    const float unjittered = t + opr_pixel_jitter(params, x, y);
    params->film.surface_depth[opr_pixel_index(&params->film, x, y)] =
        t < FLT_MAX ? opr_depth_at_t(&params->camera, &ray, unjittered) : NAN;
}

// Whether any volume may project onto a tile. The others are cleared, not marched.
OPR_KERNEL bool opr_tile_is_covered(const opr_film *film, int column, int row)
{
    return (unsigned)(column - film->first_tile[0]) < (unsigned)film->tiles[0] &&
           (unsigned)(row - film->first_tile[1]) < (unsigned)film->tiles[1];
}

// The other passes leave the picture alone.
OPR_KERNEL bool opr_writes_pixels(const opr_paged_pass *pass)
{
    return pass->kind == OPR_PASS_WHOLE || pass->kind == OPR_PASS_END;
}

OPR_KERNEL void opr_clear_pixel(const opr_film *film, int x, int y)
{
    const size_t index = opr_pixel_index(film, x, y);
    opr_store_pixel(film->pixels[0], film->pixel_format, index, opr_color(0, 0, 0, 0));
    if (film->pixels[1])
        opr_store_pixel(film->pixels[1], film->pixel_format, index, opr_color(0, 0, 0, 0));
    if (film->surface_depth)
        film->surface_depth[index] = NAN;
}

#endif
