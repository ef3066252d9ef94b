// Reads the host's translucent layers, which depth peeling has sorted nearest first.
#ifndef OPR_KERNELS_FILM_LAYERS_H
#define OPR_KERNELS_FILM_LAYERS_H

#include "kernels/film/film.h"

// Layers have the depth buffer's size, so a downscaled pixel reads the one at its centre.
OPR_KERNEL size_t opr_layer_index(const opr_film *film, int x, int y, int layer)
{
    const int n = film->downscale;
    const int column = opr_min_int(x * n + n / 2, film->depth_width - 1);
    const int row = opr_min_int(y * n + n / 2, film->depth_height - 1);
    return ((size_t)layer * (size_t)film->depth_height + (size_t)row) * (size_t)film->depth_width +
           (size_t)column;
}

// Moves `layer` on past those that have no surface in this pixel. Returns the t of the one that it
// comes to, on the pixel's jittered lattice, or FLT_MAX if there are no more.
OPR_KERNEL float opr_next_layer(const opr_launch_params *params, int x, int y, int *layer)
{
    const opr_layers *layers = &params->film.layers;
    OPR_ROLLED
    for (; *layer < layers->count; ++*layer) {
        const size_t index = opr_layer_index(&params->film, x, y, *layer);
        if (opr_load_bytes(layers->colors, index) >> 24 && opr_is_finite(layers->depths[index])) {
            const opr_ray ray = opr_pixel_ray(params, x, y);
            return opr_t_at_depth(&params->camera, &ray, layers->depths[index]) -
                   opr_pixel_jitter(params, x, y);
        }
    }
    return FLT_MAX;
}

// Not premultiplied.
OPR_KERNEL opr_rgba opr_layer_color(const opr_film *film, int x, int y, int layer)
{
    const opr_rgba c =
        opr_load_pixel(film->layers.colors, OPR_PIXEL_RGBA8, opr_layer_index(film, x, y, layer));
    return opr_color(c.r / c.a, c.g / c.a, c.b / c.a, c.a / 255);
}

#endif
