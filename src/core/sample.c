// A volume's values at points of the world.
#include "base/common.h"
#include "base/matrix.h"
#include "base/vector.h"
#include "core/grid_cache.h"
#include "core/numbers.h"

#include <math.h>

static double voxel_at(const opr_grid *grid, const int index[3])
{
    const size_t row = (size_t)index[2] * (size_t)grid->size[1] + (size_t)index[1];
    return opr_load_number(grid->voxels, grid->type,
                           row * (size_t)grid->size[0] + (size_t)index[0]);
}

// `at` counts in the grid's voxels. A point is missing if its own voxel is; missing neighbours just
// have no weight.
static double voxel_near(const opr_grid *grid, const double at[3], bool nearest)
{
    int low[3], own[3];
    double share[3];
    for (int axis = 0; axis < 3; axis++) {
        const double last = grid->size[axis] - 1;
        const double inside = at[axis] < 0 ? 0 : at[axis] > last ? last : at[axis];
        own[axis] = (int)(inside + 0.5);
        low[axis] = (int)inside;
        share[axis] = inside - low[axis];
    }
    if (grid->stored.has_missing && !isfinite(voxel_at(grid, own)))
        return NAN;
    if (nearest)
        return voxel_at(grid, own);
    double sum = 0, left_out = 0;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = low[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? share[axis] : 1 - share[axis];
        }
        const double voxel = weight > 0 ? voxel_at(grid, index) : 0; // the index is then inside
        if (isfinite(voxel))
            sum += weight * voxel;
        else
            left_out += weight;
    }
    return sum / (1 - left_out);
}

// False outside the volume.
static bool find_index(const opr_volume_params *header, const double m[16], const double p[3],
                       double at[3])
{
    bool inside = true;
    for (int row = 0; row < 3; row++) {
        at[row] = m[row] * p[0] + m[4 + row] * p[1] + m[8 + row] * p[2] + m[12 + row];
        inside &= at[row] >= -0.5 && at[row] <= (double)header->size[row] - 0.5;
    }
    return inside;
}

static opr_grid_region region_around(const opr_volume_params *header, const double at[3])
{
    opr_grid_region region = {.stride = 1};
    for (int axis = 0; axis < 3; axis++) {
        region.origin[axis] = at[axis] > 0 ? (int)at[axis] : 0;
        region.size[axis] = region.origin[axis] + 1 < header->size[axis] ? 2 : 1;
    }
    return region;
}

opr_status opr_volume_sample(const opr_volume *volume, int channel, int frame,
                             opr_sampling sampling, const double *points_lps, size_t count,
                             double *values, opr_error *err)
{
    if (count && (!points_lps || !values))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_sample: `points_lps` or `values` is NULL");
    if ((unsigned)sampling > OPR_SAMPLING_NEAREST)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_sample: the sampling must be linear or nearest");
    OPR_TRY(opr_volume_load(volume, channel, frame, err));
    const opr_volume_params *header = opr_full_header(volume);
    if (header->team && count > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "a team's volume is sampled one point at a time");
    double at[3];
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    const double *m = to_index.m;
    opr_grid_region region = opr_whole_region(volume, opr_volume_coarseness(volume));
    if (header->streamed && count == 1)
        region = region_around(header, find_index(header, m, points_lps, at) ? at : (double[3]){0});
    opr_grid *grid = NULL;
    OPR_TRY(count ? opr_volume_region_grid(volume, channel, frame, &region, &grid, err) : OPR_OK);
    const int middle = region.stride / 2;
    for (size_t i = 0; i < count; i++) {
        const bool inside = find_index(header, m, points_lps + 3 * i, at);
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (at[axis] - region.origin[axis] - middle) / region.stride;
        values[i] = inside ? grid->slope * voxel_near(grid, at, sampling == OPR_SAMPLING_NEAREST) +
                                 grid->intercept
                           : NAN;
    }
    opr_grid_release(&grid);
    return OPR_OK;
}

// ---- A lattice ----

#define INLINED static inline __attribute__((always_inline))

enum { LONGEST_LINE = 2048 };

// The two voxels around a position on one axis, as an offset and a step, and the second's weight.
typedef struct pair {
    size_t first, next;
    double share;
} pair;

INLINED pair pair_at(double at, int size, size_t stride, bool nearest)
{
    const double inside = at > 0 ? (at < size - 1 ? at : size - 1) : 0;
    const int low = (int)(nearest ? inside + 0.5 : inside);
    const double share = nearest ? 0 : inside - low;
    return (pair){(size_t)low * stride, share > 0 ? stride : 0, share};
}

INLINED double blend_line(const void *voxels, opr_type type, size_t i, pair along)
{
    const double a = opr_load_number(voxels, type, i + along.first);
    return a + (opr_load_number(voxels, type, i + along.first + along.next) - a) * along.share;
}

INLINED double blend_square(const void *voxels, opr_type type, size_t i, pair u, pair v)
{
    const double a = blend_line(voxels, type, i + v.first, u);
    return v.next ? a + (blend_line(voxels, type, i + v.first + v.next, u) - a) * v.share : a;
}

// Points in the grid's voxels: `first` + x `step`, for x from `begin` up to `end`.
typedef struct row {
    double first[3], step[3];
    int begin, end;
    bool nearest;
} row;

// The one axis along which the row moves, or -1.
static int axis_of(const row *self)
{
    int found = -1, count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(self->step[axis]) * (self->end - self->begin) > 1e-9) {
            found = axis;
            count++;
        }
    return count == 1 ? found : -1;
}

// Along an axis, the voxels are blended across it once, and then serve all points between them.
INLINED bool sample_along_axis(const opr_grid *grid, opr_type type, row at, const size_t strides[3],
                               double *out)
{
    const int axis = axis_of(&at), u = (axis + 1) % 3, v = (axis + 2) % 3;
    if (axis < 0)
        return false;
    const int size = grid->size[axis];
    const double first = at.first[axis], step = at.step[axis];
    const size_t a = pair_at(first + step * at.begin, size, 1, false).first;
    const size_t b = pair_at(first + step * (at.end - 1), size, 1, false).first;
    const size_t low = a < b ? a : b, count = (a < b ? b - a : a - b) + 2;
    if (count > LONGEST_LINE || count > 2 * (size_t)(at.end - at.begin))
        return false;
    const pair on_u = pair_at(at.first[u], grid->size[u], strides[u], at.nearest);
    const pair on_v = pair_at(at.first[v], grid->size[v], strides[v], at.nearest);
    double line[LONGEST_LINE];
    for (size_t i = 0; i < count; i++)
        line[i] = low + i < (size_t)size
                      ? blend_square(grid->voxels, type, (low + i) * strides[axis], on_u, on_v)
                      : 0;
    for (int x = at.begin; x < at.end; x++)
        out[x] = blend_line(line, OPR_F64, -low, pair_at(first + step * x, size, 1, at.nearest));
    return true;
}

// Gives NaN or infinity beside a missing voxel.
INLINED void sample_row_of(const opr_grid *grid, opr_type type, row at, double *out)
{
    const int *size = grid->size;
    const size_t strides[3] = {1, (size_t)size[0], (size_t)size[0] * (size_t)size[1]};
    if (sample_along_axis(grid, type, at, strides, out))
        return;
    for (int x = at.begin; x < at.end; x++) {
        pair on[3];
        for (int axis = 0; axis < 3; axis++)
            on[axis] =
                pair_at(at.first[axis] + at.step[axis] * x, size[axis], strides[axis], at.nearest);
        const double a = blend_square(grid->voxels, type, on[2].first, on[0], on[1]);
        const double b = blend_square(grid->voxels, type, on[2].first + on[2].next, on[0], on[1]);
        out[x] = a + (b - a) * on[2].share;
    }
}

static void sample_row(const opr_grid *grid, row at, double *out)
{
    if (grid->type == OPR_U8)
        sample_row_of(grid, OPR_U8, at, out);
    else if (grid->type == OPR_I16)
        sample_row_of(grid, OPR_I16, at, out);
    else if (grid->type == OPR_U16)
        sample_row_of(grid, OPR_U16, at, out);
    else
        sample_row_of(grid, OPR_F32, at, out);
    for (int x = at.begin; x < at.end && grid->stored.has_missing; x++)
        if (!isfinite(out[x])) {
            double point[3];
            advance(at.first, at.step, x, point);
            out[x] = voxel_near(grid, point, at.nearest);
        }
    const double slope = grid->slope, intercept = grid->intercept;
    for (int x = at.begin; x < at.end; x++)
        out[x] = slope * out[x] + intercept;
}

// Shortens a row, which is in the volume's own voxels, to the points that lie in the volume.
static void clip_row(const opr_volume_params *header, row *self)
{
    double from = 0, to = self->end - 1;
    for (int axis = 0; axis < 3; axis++) {
        const double step = fabs(self->step[axis]) > 1e-200 ? self->step[axis] : 1e-200;
        const double a = (-0.5 - self->first[axis]) / step;
        const double b = ((double)header->size[axis] - 0.5 - self->first[axis]) / step;
        from = isnan(a) ? INFINITY : fmax(from, fmin(a, b));
        to = fmin(to, fmax(a, b));
    }
    self->begin = from <= to ? (int)ceil(from) : 0;
    self->end = from <= to ? (int)floor(to) + 1 : 0;
}

opr_status opr_volume_sample_lattice(const opr_volume *volume, int channel, int frame,
                                     opr_sampling sampling, const opr_lattice *lattice,
                                     double *values, opr_error *err)
{
    if (!lattice || !values || lattice->width < 0 || lattice->height < 0 ||
        (unsigned)sampling > OPR_SAMPLING_NEAREST)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_sample_lattice: it needs a lattice, room for the values, and "
                        "linear or nearest sampling");
    OPR_TRY(opr_volume_load(volume, channel, frame, err));
    const opr_volume_params *header = opr_full_header(volume);
    if (header->team)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "a team's volume is sampled one point at a time");
    const opr_grid_region region = opr_whole_region(volume, opr_volume_coarseness(volume));
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_region_grid(volume, channel, frame, &region, &grid, err));
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    double first[3], across[3], up[3];
    opr_matrix_map_point(&to_index, lattice->first, first);
    opr_matrix_map_direction(&to_index, lattice->across, across);
    opr_matrix_map_direction(&to_index, lattice->up, up);
    const int middle = region.stride / 2;
    for (int y = 0; y < lattice->height; y++, values += lattice->width) {
        row at = {.step = {across[0], across[1], across[2]},
                  .end = lattice->width,
                  .nearest = sampling == OPR_SAMPLING_NEAREST};
        advance(first, up, y, at.first);
        clip_row(header, &at);
        for (int axis = 0; axis < 3; axis++) {
            at.first[axis] = (at.first[axis] - middle) / region.stride;
            at.step[axis] /= region.stride;
        }
        for (int x = 0; x < at.begin; x++)
            values[x] = NAN;
        if (at.begin < at.end)
            sample_row(grid, at, values);
        for (int x = at.end; x < lattice->width; x++)
            values[x] = NAN;
    }
    opr_grid_release(&grid);
    return OPR_OK;
}
