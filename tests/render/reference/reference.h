// A plain marcher in double precision, written from the manual's account of the picture. It takes
// short even steps, skips nothing, has no tables, and knows only the public header.
#ifndef TESTS_RENDER_REFERENCE_H
#define TESTS_RENDER_REFERENCE_H

#include "support/fixtures.h"

// Fills the target's pixels, which are floats on the host. `camera` holds the scene's matrices, and
// the scene names its light's direction.
// `only` is NULL, or says for each pixel whether to draw it.
void reference_render(const setup *camera, const opr_scene *scene, const opr_target *target,
                      int steps_per_spacing, const bool *only);

#endif
