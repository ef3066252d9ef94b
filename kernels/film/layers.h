// Reads the host's translucent layers, which depth peeling has sorted nearest first.
#ifndef OPR_KERNELS_FILM_LAYERS_H
#define OPR_KERNELS_FILM_LAYERS_H

#include "kernels/film/film.h"

OPR_KERNEL size_t opr_layer_index(const opr_film *film, int x, int y, int layer)
{
    return opr_pixel_index(film, 0, film->height) * (size_t)layer +
           opr_pixel_index(film, opr_min_int(x, film->width - 1), opr_min_int(y, film->height - 1));
}

// Moves `layer` on past those that have no surface in this pixel. Returns the t of the one that it
// comes to, on the pixel's jittered lattice, or FLT_MAX if there are no more.
OPR_KERNEL float opr_next_layer(const opr_launch_params *params, int x, int y, int *layer)
{
    const opr_layers *layers = &params->film.layers;
    OPR_ROLLED
    for (; *layer < layers->count; ++*layer) {
        const size_t index = opr_layer_index(&params->film, x, y, *layer);
        if (opr_load_pixel(layers->colors, params->film.layer_format, index).a > 0 &&
            opr_is_finite(layers->depths[index])) {
            const opr_ray ray = opr_pixel_ray(params, x, y);
            return opr_t_at_depth(&params->camera, &ray, layers->depths[index]) -
                   opr_pixel_jitter(params, x, y);
        }
    }
    return FLT_MAX;
}

// Not premultiplied, and in the launch's unit of light.
OPR_KERNEL opr_rgba opr_layer_color(const opr_launch_params *params, int x, int y, int layer)
{
    const opr_film *film = &params->film;
    const opr_rgba c =
        opr_load_pixel(film->layers.colors, film->layer_format, opr_layer_index(film, x, y, layer));
    const float unit = c.a * params->light_unit;
    return opr_color(c.r / unit, c.g / unit, c.b / unit,
                     opr_min(c.a / opr_full_level(film->layer_format), 1));
}

#endif
