// Maps between the spaces that kernels/types.h defines, found in double precision.
//
// A scene is set up in its anchor space: the world as the first volume has it, before its model
// matrix. The camera, cuts, lights and other volumes are brought there. One volume that moves
// therefore needs no other kernel than one at rest, and keeps its light volume. A model that
// changes angles would spoil lighting, so then the anchor is the world itself.
#ifndef OPR_RENDER_TRANSFORMS_H
#define OPR_RENDER_TRANSFORMS_H

#include "base/matrix.h"
#include "base/vector.h"
#include "kernels/params.h"

// From anchor space to the world, and from an instance's own space to anchor space.
opr_matrix opr_anchor_of(const opr_scene *scene);
opr_matrix opr_placement_of(const opr_scene *scene, const opr_instance *instance);

// The factor on lengths; for one that scales unevenly, the geometric mean.
double opr_scale_of(opr_matrix matrix);

// Both are in anchor space.
void opr_add_instance_to_bounds(const opr_scene *scene, const opr_instance *instance, bounds *box);
double opr_least_spacing(const opr_volume *volume, opr_matrix placement);

// Both are in the volume's own space: a length, and the matrix from its grid.
double opr_mean_spacing(const opr_volume *volume);
opr_matrix opr_grid_space(const opr_volume *volume);

// The matrix to anchor space from one that has its axes.
opr_matrix opr_aligned_space(const double origin_mm[3], double unit_mm);

// From one space to another, each given by its matrix to a third.
opr_matrix opr_matrix_between(opr_matrix from, opr_matrix to);

// The top three rows, in the kernels' single precision.
opr_affine opr_affine_of(opr_matrix matrix);
opr_affine opr_affine_between(opr_matrix from, opr_matrix to);

#endif
