#include "render/cache_entry.h"

#include "render/transforms.h"

// Gradients transform by the inverse transpose, and central differences span two voxels. They are
// measured by the spacing of level 0, so that all levels are lit alike.
static void scale_gradients(opr_cache_entry *entry, const opr_volume *volume)
{
    const opr_grid *grid = &entry->measured;
    const double range = opr_nominal_span(grid) / fabs(grid->slope) / entry->units.scale;
    const double factor = range > 0 ? OPR_GRADIENT_SCALE * opr_mean_spacing(volume) / range / 2 : 0;
    const opr_matrix inverse = opr_matrix_inverse(entry->to_volume);
    for (int row = 0; row < 3; row++) {
        const double *m = inverse.m + 4 * row;
        entry->field.to_gradient[row] =
            (opr_vec3){(float)(m[0] * factor), (float)(m[1] * factor), (float)(m[2] * factor)};
    }
}

// All levels fill the box of level 0, as far as that lies within a voxel of their own.
void opr_cache_entry_place(opr_cache_entry *entry, const opr_volume *volume, int level, int stride)
{
    const opr_level *own = &volume->levels[level];
    opr_matrix to_finest = OPR_IDENTITY;
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        const double scale = to_finest.m[5 * axis] = own->scale[axis] * stride;
        const double shift = to_finest.m[12 + axis] = own->shift[axis];
        low[axis] = (float)fmax((0 - shift) / scale, -1);
        high[axis] = (float)fmin(((double)volume->header.size[axis] - shift) / scale,
                                 entry->field.size[axis] + 1);
    }
    entry->to_volume = opr_matrix_multiply(opr_grid_space(volume), to_finest);
    entry->low = (opr_vec3){low[0], low[1], low[2]};
    entry->high = (opr_vec3){high[0], high[1], high[2]};
    scale_gradients(entry, volume);
}

double opr_cache_entry_spacing(const opr_cache_entry *entry, opr_matrix placement)
{
    const opr_matrix grid = opr_matrix_multiply(placement, entry->to_volume);
    return fmin(fmin(length_of(grid.m), length_of(grid.m + 4)), length_of(grid.m + 8));
}
