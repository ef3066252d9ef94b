// The passes that get a volume and a transfer function ready for the marcher. They give what
// accel/macrocell.h defines, but the slow ones do so for a row of macrocells at a time, in vectors.
#include "kernels/device/cpu/kernels.h"

#include "kernels/device/cpu/fetch.h"

#include "kernels/volume/missing.h"

enum { STRETCH = 128 }; // macrocells of a row that are worked on together

typedef void row_fn(const void *context, const opr_index_box *box, int y, int z);

typedef struct rows {
    row_fn *visit;
    const void *context;
    const opr_index_box *box;
} rows;

static void visit_row(void *user, size_t row)
{
    const rows *self = user;
    const opr_index_box *box = self->box;
    const size_t height = (size_t)box->size[1];
    self->visit(self->context, box, box->first[1] + (int)(row % height),
                box->first[2] + (int)(row / height));
}

static void visit_rows(const opr_index_box *box, row_fn *visit, const void *context)
{
    opr_parallel_for((size_t)box->size[1] * (size_t)box->size[2], 64, visit_row,
                     &(rows){visit, context, box});
}

// ---- The min-max grid ----

typedef struct ranging {
    const opr_field *field;
    const int *size; // of the voxels in `field->cpu.rows`
    opr_range *ranges;
} ranging;

// Folds the 25 rows of voxels into one of least and one of greatest values, and then those into
// macrocells. `at` is the first voxel. An integer is always finite. They are compared as a `key`,
// less an offset, since x86-64 is quicker with signed 16-bit numbers.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_RANGES_OF(name, type, key, offset, least, most, counts)                             \
    static void name(const type *voxels, const int size[3], const int at[3], int cells,            \
                     opr_range *out)                                                               \
    {                                                                                              \
        enum { SIDE = OPR_MACROCELL_SIDE };                                                        \
        key low[STRETCH * SIDE + 1], high[STRETCH * SIDE + 1];                                     \
        const int width = opr_min_int(cells * SIDE + 1, size[0] - at[0]);                          \
        for (int x = 0; x <= STRETCH * SIDE; x++)                                                  \
            low[x] = (most), high[x] = (least);                                                    \
        for (int z = at[2]; z <= at[2] + SIDE && z < size[2]; z++)                                 \
            for (int y = at[1]; y <= at[1] + SIDE && y < size[1]; y++) {                           \
                const type *row =                                                                  \
                    voxels + ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0] + at[0];  \
                for (int x = 0; x < width; x++) {                                                  \
                    const key own = (key)(row[x] - (offset));                                      \
                    low[x] = (key)((counts(own) & (own < low[x])) ? own : low[x]);                 \
                    high[x] = (key)((counts(own) & (own > high[x])) ? own : high[x]);              \
                }                                                                                  \
            }                                                                                      \
        for (int i = 0; i < cells; i++) {                                                          \
            key a = (most), b = (least);                                                           \
            for (int x = i * SIDE; x <= (i + 1) * SIDE; x++) {                                     \
                a = (key)(low[x] < a ? low[x] : a);                                                \
                b = (key)(high[x] > b ? high[x] : b);                                              \
            }                                                                                      \
            out[i] = (opr_range){(float)(a + (offset)), (float)(b + (offset))};                    \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define ALWAYS(voxel) 1

DEFINE_RANGES_OF(ranges_of_u8, uint8_t, uint8_t, 0, 0, UINT8_MAX, ALWAYS)
DEFINE_RANGES_OF(ranges_of_i16, int16_t, int16_t, 0, INT16_MIN, INT16_MAX, ALWAYS)
DEFINE_RANGES_OF(ranges_of_u16, uint16_t, int16_t, -INT16_MIN, INT16_MIN, INT16_MAX, ALWAYS)
DEFINE_RANGES_OF(ranges_of_f32, float, float, 0, -FLT_MAX, FLT_MAX, opr_is_finite)

static void find_row_ranges(const void *context, const opr_index_box *box, int y, int z)
{
    const ranging *self = context;
    const void *voxels = self->field->cpu.rows;
    for (int x = 0; x < box->size[0]; x += STRETCH) {
        const int cells = opr_min_int(STRETCH, box->size[0] - x);
        const int at[3] = {x * OPR_MACROCELL_SIDE, (y - box->first[1]) * OPR_MACROCELL_SIDE,
                           (z - box->first[2]) * OPR_MACROCELL_SIDE};
        opr_range *out = self->ranges + opr_macrocell_index(self->field, box->first[0] + x, y, z);
        if (self->field->type == OPR_U8)
            ranges_of_u8(voxels, self->size, at, cells, out);
        else if (self->field->type == OPR_I16)
            ranges_of_i16(voxels, self->size, at, cells, out);
        else if (self->field->type == OPR_U16)
            ranges_of_u16(voxels, self->size, at, cells, out);
        else
            ranges_of_f32(voxels, self->size, at, cells, out);
    }
}

void opr_cpu_find_ranges(const opr_field *field, const opr_index_box *voxels,
                         const opr_index_box *macrocells, opr_range *ranges)
{
    visit_rows(macrocells, find_row_ranges, &(ranging){field, voxels->size, ranges});
}

// ---- Missing voxels ----

typedef struct marking {
    const opr_field *field;
    const opr_range *ranges;
    float *voxels;
} marking;

static void add_row_stand_ins(const void *context, const opr_index_box *box, int y, int z)
{
    const marking *self = context;
    float *row = self->voxels + opr_index_in(box, 0, y, z);
    for (int x = 0; x < box->size[0]; x++) {
        const float voxel = opr_fetch_voxel(self->field, OPR_F32, x, y, z);
        row[x] = opr_is_finite(voxel) ? opr_marked_valid(voxel)
                                      : opr_stand_in(self->field, self->ranges, false, x, y, z);
    }
}

void opr_cpu_add_stand_ins(const opr_field *field, const opr_range *ranges, float *voxels)
{
    const opr_index_box all = {{0, 0, 0}, {field->size[0], field->size[1], field->size[2]}};
    visit_rows(&all, add_row_stand_ins, &(marking){field, ranges, voxels});
}

// ---- The skip maps ----

typedef struct mapping {
    const opr_medium *medium;
    const opr_skip_maps *maps;
    const uint16_t *before;
    uint8_t *map;
    int axis;
} mapping;

static void mark_row(const void *context, const opr_index_box *box, int y, int z)
{
    const mapping *self = context;
    const opr_medium medium = *self->medium; // which no store can change
    const opr_range *ranges = self->maps->ranges;
    const uint16_t *before = self->before;
    const int first = box->first[0], count = box->size[0];
    uint8_t *marks = self->maps->scratch[0] + opr_index_in(box, first, y, z);
    for (int i = 0; i < count; i++)
        marks[i] = opr_macrocell_mark(&medium, ranges, before, first + i, y, z);
}

// Out of line, since GCC makes no vector code of it where it knows that `offset` is small.
OPR_CALLED void spread_by(const uint8_t *a, const uint8_t *b, uint8_t offset, int count,
                          uint8_t *restrict best)
{
    for (int x = 0; x < count; x++) {
        const uint8_t nearer = a[x] < b[x] ? a[x] : b[x];
        const uint8_t distance = nearer > offset ? nearer : offset;
        best[x] = distance < best[x] ? distance : best[x];
    }
}

// opr_macrocell_spread() for `count` macrocells, which have `before` and `after` others on the
// axis.
static void spread_stretch(const uint8_t *from, ptrdiff_t stride, int before, int after, int count,
                           uint8_t *restrict best)
{
    memcpy(best, from, (size_t)count);
    for (int offset = 1; offset < OPR_MAX_DISTANCE; offset++)
        spread_by(from - opr_min_int(offset, before) * stride,
                  from + opr_min_int(offset, after) * stride, (uint8_t)offset, count, best);
}

// Between the buffers of opr_spread_pass().
static void spread_row(const void *context, const opr_index_box *box, int y, int z)
{
    const mapping *self = context;
    const opr_index_box *marked = &self->maps->marked;
    const int axis = self->axis, x0 = box->first[0], reach = OPR_MAX_DISTANCE;
    uint8_t *first = self->maps->scratch[0];
    uint8_t *second = self->maps->scratch[1] ? self->maps->scratch[1] : self->map;
    const ptrdiff_t index = opr_index_in(marked, x0, y, z);
    const uint8_t *from = (axis == 1 ? second : first) + index;
    uint8_t *to = axis == 2 ? self->map + opr_macrocell_index(&self->medium->field, x0, y, z)
                            : (axis == 1 ? first : second) + index;
    const int before = (axis == 0 ? x0 : axis == 1 ? y : z) - marked->first[axis];
    const int after = marked->size[axis] - 1 - before;
    if (axis > 0) {
        const ptrdiff_t stride = (ptrdiff_t)marked->size[0] * (axis == 1 ? 1 : marked->size[1]);
        spread_stretch(from, stride, before, after, box->size[0], to);
        return;
    }
    for (int x = 0; x < box->size[0]; x += STRETCH) { // through a copy that repeats the row's ends
        uint8_t padded[STRETCH + 2 * OPR_MAX_DISTANCE];
        for (int i = 0; i < STRETCH + 2 * reach; i++)
            padded[i] = from[opr_min_int(opr_max_int(x + i - reach, -before), after)];
        spread_stretch(padded + reach, 1, reach, reach, opr_min_int(STRETCH, box->size[0] - x),
                       to + x);
    }
}

// After a pass along an axis, only the changed stretch of that axis is needed.
static void find_distances(mapping job)
{
    opr_index_box box = job.maps->marked;
    visit_rows(&box, mark_row, &job);
    for (job.axis = 0; job.axis < 3; job.axis++) {
        box.first[job.axis] = job.maps->changed.first[job.axis];
        box.size[job.axis] = job.maps->changed.size[job.axis];
        visit_rows(&box, spread_row, &job);
    }
}

static void find_row_octants(const void *context, const opr_index_box *box, int y, int z)
{
    const mapping *self = context;
    const opr_field field = self->medium->field;
    uint8_t *octants = self->maps->octants + opr_macrocell_index(&field, 0, y, z);
    for (int x = box->first[0], end = x + box->size[0]; x < end; x++)
        octants[x] = opr_macrocell_octant(&field, self->map, x, y, z);
}

void opr_cpu_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps)
{
    const mapping visible = {medium, maps, maps->visible_before, maps->to_visible, 0};
    find_distances((mapping){medium, maps, maps->dense_before, maps->to_dense, 0});
    find_distances(visible);
    visit_rows(&maps->changed, find_row_octants, &visible);
}
