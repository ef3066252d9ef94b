// Maps between the spaces of kernels/types.h, found in double precision.
#ifndef OPR_RENDER_PLACES_H
#define OPR_RENDER_PLACES_H

#include "kernels/types.h"

opr_box opr_empty_box(void);
void opr_add_volume_to_box(const opr_volume *volume, opr_box *box);

double opr_least_spacing(const opr_volume *volume);

// These give a matrix from a space to the world.
void opr_grid_space(const opr_volume *volume, double to_world[16]);
void opr_aligned_space(const double origin_mm[3], double unit_mm, double to_world[16]);

// The top three rows of a matrix.
opr_affine opr_affine_of(const double m[16]);
opr_affine opr_affine_between(const double from_to_world[16], const double to_to_world[16]);

#endif
