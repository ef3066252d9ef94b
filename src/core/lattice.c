// A volume's values on a plane lattice of points, for slices and measurements.
#include "base/common.h"
#include "base/matrix.h"
#include "base/vector.h"
#include "core/interpolate.h"
#include "core/levels.h"
#include "core/parts.h"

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
            out[x] = opr_voxel_near(grid, point, at.nearest);
        }
    const double slope = grid->slope, intercept = grid->intercept;
    for (int x = at.begin; x < at.end; x++)
        out[x] = slope * out[x] + intercept;
}

// Shortens a row, which is in the volume's own voxels, to the points that lie in the volume.
static void clip_row(const opr_volume_params *header, row *self)
{
    double from = self->begin, to = self->end - 1;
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

// ---- Rectangles of the lattice ----

typedef struct sampler {
    const opr_volume *volume;
    opr_lattice in_voxels; // of level 0
    bool nearest;
    double *values; // all of them NaN to begin with
    opr_part_source source;
    opr_placed_grid kept;
} sampler;

typedef struct rectangle {
    int left, bottom, right, top;
} rectangle;

static row row_of(const sampler *self, rectangle part, int y)
{
    const double *across = self->in_voxels.across;
    row at = {{0}, {across[0], across[1], across[2]}, part.left, part.right, self->nearest};
    advance(self->in_voxels.first, self->in_voxels.up, y, at.first);
    clip_row(opr_full_header(self->volume), &at);
    return at;
}

static row row_in(const opr_placed_grid *from, row at)
{
    for (int axis = 0; axis < 3; axis++) {
        at.first[axis] = (at.first[axis] - from->first[axis]) / from->spacing[axis];
        at.step[axis] /= from->spacing[axis];
    }
    return at;
}

static void sample_rectangle(const sampler *self, const opr_placed_grid *from, rectangle part)
{
    for (int y = part.bottom; y < part.top; y++) {
        const row at = row_of(self, part, y);
        if (at.begin < at.end)
            sample_row(from->grid, row_in(from, at),
                       self->values + (size_t)y * (size_t)self->in_voxels.width);
    }
}

// The voxels of the source's level that a rectangle reads. False if it lies outside the volume.
static bool find_box(const sampler *self, rectangle part, opr_grid_region *out)
{
    const opr_level *level = opr_volume_level(self->volume, self->source.level);
    const opr_placed_grid whole = opr_place_level(level);
    bounds box = empty_bounds;
    for (int y = part.bottom; y < part.top; y++) {
        const row at = row_in(&whole, row_of(self, part, y));
        for (int end = 0; end < 2 && at.begin < at.end; end++) {
            double point[3];
            advance(at.first, at.step, end ? at.end - 1 : at.begin, point);
            bounds_include(&box, point);
        }
    }
    if (box.low[0] > box.high[0])
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const double last = (double)level->size[axis] - 1;
        out->origin[axis] = (int)clamp(floor(box.low[axis] + 1e-6), 0, last);
        out->size[axis] = (int)clamp(ceil(box.high[axis] - 1e-6), out->origin[axis], last) -
                          out->origin[axis] + 1;
    }
    return true;
}

static opr_status sample_part(const sampler *self, rectangle part, opr_error *err)
{
    opr_grid_region box = {.stride = 1};
    if (!find_box(self, part, &box))
        return OPR_OK;
    size_t *pending = self->in_voxels.pending;
    if (pending && !opr_request_part(self->volume, &self->source, &box)) {
        ++*pending;
        sample_rectangle(self, &self->kept, part);
        return OPR_OK;
    }
    opr_placed_grid from;
    OPR_TRY(opr_place_part(self->volume, &self->source, &box, &from, err));
    sample_rectangle(self, &from, part);
    opr_grid_release(&from.grid);
    return OPR_OK;
}

// How many of the lattice's steps stay within a small box of the level's voxels.
static int steps_in_a_part(const opr_level *level, const double step[3])
{
    enum { SIDE = 64, MOST = 1024 };
    double steps = MOST;
    for (int axis = 0; axis < 3; axis++)
        steps = fmin(steps, SIDE * level->scale[axis] / fmax(fabs(step[axis]), 1e-9));
    return (int)fmax(steps, 1);
}

static opr_status sample_in_parts(const sampler *self, opr_error *err)
{
    const opr_lattice *all = &self->in_voxels;
    const opr_level *level = opr_volume_level(self->volume, self->source.level);
    const int width = steps_in_a_part(level, all->across), height = steps_in_a_part(level, all->up);
    for (int y = 0; y < all->height; y += height)
        for (int x = 0; x < all->width; x += width)
            OPR_TRY(sample_part(self,
                                (rectangle){x, y, all->width - x < width ? all->width : x + width,
                                            all->height - y < height ? all->height : y + height},
                                err));
    return OPR_OK;
}

// Returns -1 where the grid that the volume keeps will do.
static int choose_level(const sampler *self, const opr_lattice *lattice)
{
    const opr_volume_params *header = opr_full_header(self->volume);
    if (!header->streamed)
        return -1;
    if (!lattice->is_picture || (header->keeps_level && !lattice->pending))
        return 0;
    const double pixel_mm = fmin(length_of(lattice->across), length_of(lattice->up));
    double kept_mm = 0;
    for (int axis = 0; axis < 3; axis++)
        if (self->kept.spacing[axis] > 1.01 && header->size[axis] > 1)
            kept_mm = fmax(kept_mm, self->kept.spacing[axis] * header->spacing_mm[axis]);
    return kept_mm <= pixel_mm ? -1 : opr_level_for_pixel(self->volume, pixel_mm);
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
    sampler self = {volume, *lattice, sampling == OPR_SAMPLING_NEAREST, .values = values};
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    opr_matrix_map_point(&to_index, lattice->first, self.in_voxels.first);
    opr_matrix_map_direction(&to_index, lattice->across, self.in_voxels.across);
    opr_matrix_map_direction(&to_index, lattice->up, self.in_voxels.up);
    for (size_t i = 0; i < (size_t)lattice->width * (size_t)lattice->height; i++)
        values[i] = NAN;

    OPR_TRY(opr_part_source_of(volume, channel, frame, &self.source, err));
    OPR_TRY(opr_place_kept(volume, channel, frame, &self.kept, err));
    self.source.level = choose_level(&self, lattice);
    opr_status status = OPR_OK;
    if (self.source.level < 0)
        sample_rectangle(&self, &self.kept, (rectangle){0, 0, lattice->width, lattice->height});
    else
        status = sample_in_parts(&self, err);
    opr_grid_release(&self.kept.grid);
    return status;
}
