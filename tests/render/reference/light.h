// The two kinds of lighting.
#ifndef TESTS_RENDER_REFERENCE_LIGHT_H
#define TESTS_RENDER_REFERENCE_LIGHT_H

#include "render/reference/body.h"

// What reaches the texels of the shadows' grid.
typedef struct light {
    point direction, origin;
    double texel_mm;
    lattice ambient, direct; // empty if nothing is lit with shadows
} light;

light light_create(const body *bodies, size_t count, point direction, const opr_shadow_map *map);
void light_release(light *self);

// `face` is the normal of a cut, towards the eye, and replaces this `share` of the gradient's.
// That is turned by the sign `outwards`, or with 0 towards the eye.
point lit_color(const light *self, const body *of, point p, point heading, point face, double share,
                double outwards, point color);

#endif
