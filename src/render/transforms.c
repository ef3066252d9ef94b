#include "render/transforms.h"

#include "core/footprint.h"

opr_matrix opr_anchor_of(const opr_scene *scene)
{
    const opr_matrix first = scene->instance_count ? opr_model_of(scene->instances) : OPR_IDENTITY;
    return opr_matrix_keeps_angles(&first) ? first : OPR_IDENTITY;
}

// Exact for all that move with the anchor, so that nothing cached for them looks out of date.
opr_matrix opr_placement_of(const opr_scene *scene, const opr_instance *instance)
{
    const opr_matrix anchor = opr_anchor_of(scene), model = opr_model_of(instance);
    bool is_same = true;
    for (int i = 0; i < 16; i++)
        is_same &= anchor.m[i] == model.m[i];
    return is_same ? OPR_IDENTITY : opr_matrix_between(model, anchor);
}

double opr_scale_of(opr_matrix matrix)
{
    return cbrt(fabs(opr_matrix_determinant(&matrix)));
}

void opr_add_instance_to_bounds(const opr_scene *scene, const opr_instance *instance, bounds *box)
{
    const opr_matrix placement = opr_placement_of(scene, instance);
    bounds own;
    opr_volume_bounds(instance->volume, own.low, own.high);
    own = opr_matrix_map_bounds(&placement, own);
    bounds_include(box, own.low);
    bounds_include(box, own.high);
}

double opr_least_spacing(const opr_volume *volume, opr_matrix placement)
{
    const opr_matrix grid = opr_matrix_multiply(placement, opr_grid_space(volume));
    return fmin(fmin(length_of(grid.m), length_of(grid.m + 4)), length_of(grid.m + 8));
}

double opr_mean_spacing(const opr_volume *volume)
{
    const double *spacing = opr_volume_header(volume)->spacing_mm;
    return (spacing[0] + spacing[1] + spacing[2]) / 3;
}

// Grid space starts at a voxel's corner, and indices at its centre.
opr_matrix opr_grid_space(const opr_volume *volume)
{
    const opr_matrix from_indices = opr_matrix_of(opr_volume_header(volume)->index_to_lps);
    opr_matrix to_world = from_indices;
    opr_matrix_map_point(&from_indices, (double[]){-0.5, -0.5, -0.5}, to_world.m + 12);
    return to_world;
}

opr_matrix opr_aligned_space(const double origin_mm[3], double unit_mm)
{
    opr_matrix to_world = opr_matrix_scaling((double[]){unit_mm, unit_mm, unit_mm});
    for (int axis = 0; axis < 3; axis++)
        to_world.m[12 + axis] = origin_mm[axis];
    return to_world;
}

opr_matrix opr_matrix_between(opr_matrix from, opr_matrix to)
{
    return opr_matrix_multiply(opr_matrix_inverse(to), from);
}

opr_affine opr_affine_of(opr_matrix matrix)
{
    const double *m = matrix.m;
    opr_affine map = {.shift = {(float)m[12], (float)m[13], (float)m[14]}};
    for (int row = 0; row < 3; row++)
        map.rows[row] = (opr_vec3){(float)m[row], (float)m[4 + row], (float)m[8 + row]};
    return map;
}

opr_affine opr_affine_between(opr_matrix from, opr_matrix to)
{
    return opr_affine_of(opr_matrix_between(from, to));
}
