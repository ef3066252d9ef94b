#include "core/grid.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/strides.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct range {
    double low, high;
} range;

// Comparing voxels in their own width lets one instruction take many of them. Every x86-64 has one
// for signed 16-bit numbers, but not for unsigned ones, so those are compared less an offset.
#define DEFINE_RANGE_OF(name, type, key, offset, least, most)                                      \
    static range name(const type voxels[], size_t count)                                           \
    {                                                                                              \
        key low = (most), high = (least);                                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            const key own = (key)(voxels[i] - (offset));                                           \
            low = (key)(own < low ? own : low);                                                    \
            high = (key)(own > high ? own : high);                                                 \
        }                                                                                          \
        return (range){low + (offset), high + (offset)};                                           \
    }

DEFINE_RANGE_OF(range_of_u8, uint8_t, uint8_t, 0, 0, UINT8_MAX)
DEFINE_RANGE_OF(range_of_i16, int16_t, int16_t, 0, INT16_MIN, INT16_MAX)
DEFINE_RANGE_OF(range_of_u16, uint16_t, int16_t, -INT16_MIN, INT16_MIN, INT16_MAX)

static range range_of_any(const opr_grid *grid, size_t first, size_t length)
{
    double run[OPR_RUN], low = INFINITY, high = -INFINITY;
    opr_voxels_widen(grid->type, grid->voxels, first, length, run);
    for (size_t i = 0; i < length; i++) {
        if (run[i] < low && run[i] >= -DBL_MAX)
            low = run[i];
        if (run[i] > high && run[i] <= DBL_MAX)
            high = run[i];
    }
    return (range){low, high};
}

static range range_of_run(const opr_grid *grid, size_t first, size_t length)
{
    switch (grid->type) {
    case OPR_U8:
        return range_of_u8((const uint8_t *)grid->voxels + first, length);
    case OPR_I16:
        return range_of_i16((const int16_t *)grid->voxels + first, length);
    case OPR_U16:
        return range_of_u16((const uint16_t *)grid->voxels + first, length);
    default:
        return range_of_any(grid, first, length);
    }
}

void opr_grid_range_of(const opr_grid *grid, size_t first, size_t count, double out[2])
{
    out[0] = INFINITY;
    out[1] = -INFINITY;
    for (size_t done = 0; done < count; done += OPR_RUN) {
        const range run = range_of_run(grid, first + done, opr_run_length(done, count));
        out[0] = run.low < out[0] ? run.low : out[0];
        out[1] = run.high > out[1] ? run.high : out[1];
    }
}

enum { RANGE_PARTS = 256 };

typedef struct range_search {
    const opr_grid *grid;
    size_t part_length;
    double found[RANGE_PARTS][2];
} range_search;

static void search_part(void *user, size_t part)
{
    range_search *self = user;
    const size_t first = part * self->part_length, left = self->grid->count - first;
    opr_grid_range_of(self->grid, first, left < self->part_length ? left : self->part_length,
                      self->found[part]);
}

void opr_grid_find_range(const opr_grid *grid, double out[2])
{
    range_search search = {grid, .part_length = grid->count / RANGE_PARTS + OPR_TURN};
    const size_t parts = (grid->count + search.part_length - 1) / search.part_length;
    opr_parallel_for(parts, 1, search_part, &search);
    out[0] = INFINITY;
    out[1] = -INFINITY;
    for (size_t i = 0; i < parts; i++) {
        out[0] = fmin(out[0], search.found[i][0]);
        out[1] = fmax(out[1], search.found[i][1]);
    }
}

static void store(opr_type type, void *voxels, size_t index, double value)
{
    const uint16_t whole = (uint16_t)(value >= 0 && value <= UINT16_MAX ? value : 0);
    const float real = (float)value;
    unsigned char *bytes = voxels;
    if (type == OPR_U8)
        bytes[index] = (unsigned char)whole;
    else if (type == OPR_U16)
        memcpy(bytes + index * sizeof whole, &whole, sizeof whole);
    else
        memcpy(bytes + index * sizeof real, &real, sizeof real);
}

typedef struct conversion {
    const opr_grid *from, *to;
    double offset, unit;
} conversion;

static void convert_run(void *user, size_t index)
{
    const conversion self = *(const conversion *)user;
    const opr_grid *from = self.from, *to = self.to;
    const size_t first = index * OPR_RUN;
    double run[OPR_RUN];
    const double *missing = from->stored.missing;
    const size_t length = opr_run_length(first, from->count);
    opr_voxels_widen(from->type, from->voxels, first, length, run);
    for (size_t i = 0; i < length; i++)
        store(to->type, to->owned, first + i,
              run[i] >= missing[0] && run[i] <= missing[1] ? NAN
                                                           : (run[i] - self.offset) / self.unit);
}

// Gives the voxels a type that the marcher can sample, in place where that is possible. Integers
// that span at most 16 bits stay exact. Wider values become floats, after taking off an offset and
// a power of two that a float could not carry. Only floats can mark a voxel as missing.
static opr_status convert(opr_grid *grid, opr_error *err)
{
    const double span = grid->high - grid->low;
    const double magnitude = fmax(fabs(grid->low), fabs(grid->high));
    const bool fits_float = opr_type_is_native(grid->type);
    opr_grid to = {.type = OPR_F32, .owned = grid->owned};
    if (grid->type != OPR_F64 && span <= UINT16_MAX && !grid->stored.has_missing)
        to.type = span <= UINT8_MAX ? OPR_U8 : OPR_U16;
    const double offset =
        to.type != OPR_F32 || (!fits_float && span < magnitude / 16) ? grid->low : 0;
    const double unit =
        to.type == OPR_F32 && !fits_float && magnitude > 0 ? ldexp(1, ilogb(magnitude)) : 1;

    const size_t bytes = grid->count * opr_type_size(to.type);
    const bool in_place = grid->owned && opr_type_size(to.type) <= opr_type_size(grid->type);
    if (!in_place && bytes && !(to.owned = opr_allocate_large(bytes)))
        return opr_fail_memory(err, bytes, "the voxels");
    const size_t count = to.owned ? grid->count : 0; // a model for other grids has no voxels
    const size_t runs = opr_run_count(count);        // in place, they must go in order
    opr_parallel_for(runs, in_place ? runs : OPR_RUNS_IN_TURN, convert_run,
                     &(conversion){grid, &to, offset, unit});
    void *shrunk = in_place && bytes ? realloc(to.owned, bytes) : NULL;
    if (to.owned != grid->owned)
        free(grid->owned);
    grid->voxels = grid->owned = shrunk ? shrunk : to.owned;
    grid->type = to.type;
    grid->intercept += grid->slope * offset;
    grid->slope *= unit;
    grid->low = (grid->low - offset) / unit;
    grid->high = (grid->high - offset) / unit;
    return OPR_OK;
}

opr_status opr_grid_like(const opr_grid *model, const int size[3], void *owned, opr_grid **out,
                         opr_error *err)
{
    opr_grid *grid = malloc(sizeof *grid);
    if (!grid) {
        free(owned);
        return opr_fail_memory(err, sizeof *grid, "a volume");
    }
    opr_grid_view(model, grid);
    atomic_init(&grid->references, 1);
    memcpy(grid->size, size, sizeof grid->size);
    grid->count = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    grid->voxels = grid->owned = owned;
    *out = grid;
    return OPR_OK;
}

opr_status opr_grid_wrap(const opr_volume_params *header, const void *voxels, void *owned,
                         opr_grid **out, opr_error *err)
{
    const int64_t *size = header->size;
    const opr_grid model = {.type = header->type,
                            .memory = header->memory,
                            .slope = header->slope,
                            .intercept = header->intercept,
                            .stored.missing = {INFINITY, -INFINITY}};
    OPR_TRY(
        opr_grid_like(&model, (int[]){(int)size[0], (int)size[1], (int)size[2]}, owned, out, err));
    (*out)->voxels = voxels;
    if (header->memory == OPR_MEMORY_DEVICE)
        opr_strides_of(header, (*out)->strides);
    return OPR_OK;
}

opr_status opr_grid_fit(opr_grid *grid, const opr_value_ranges *whole, opr_error *err)
{
    const bool is_empty = !(whole->valid[0] <= whole->valid[1]);
    grid->stored = *whole;
    grid->low = is_empty ? 0 : whole->valid[0];
    grid->high = is_empty ? 0 : whole->valid[1];
    return opr_type_is_native(grid->type) && !opr_ranges_mask(whole) ? OPR_OK : convert(grid, err);
}

void opr_grid_copy_row(const opr_grid *grid, int x, int y, int z, int count, int stride, void *out)
{
    const size_t width = opr_type_size(grid->type), last = (size_t)grid->size[0] - 1;
    const char *row = (const char *)grid->voxels +
                      ((size_t)z * (size_t)grid->size[1] + (size_t)y) * (last + 1) * width;
    if (stride == 1) {
        memcpy(out, row + (size_t)x * width, (size_t)count * width);
        return;
    }
    for (size_t i = 0, from = (size_t)x + (size_t)stride / 2; i < (size_t)count;
         i++, from += (size_t)stride)
        memcpy((char *)out + i * width, row + (from < last ? from : last) * width, width);
}

opr_grid *opr_grid_retain(opr_grid *grid)
{
    atomic_fetch_add(&grid->references, 1);
    return grid;
}

void opr_grid_release(opr_grid **grid)
{
    if (*grid && atomic_fetch_sub(&(*grid)->references, 1) == 1) {
        free((*grid)->owned);
        free((*grid)->minmax);
        free((*grid)->transects);
        free(*grid);
    }
    *grid = NULL;
}

void opr_grid_view(const opr_grid *grid, opr_grid *view)
{
    // Other threads may be changing the count of references and the summaries, at the two ends.
    const size_t skipped = offsetof(opr_grid, size);
    memcpy((char *)view + skipped, (const char *)grid + skipped,
           offsetof(opr_grid, minmax) - skipped);
    view->owned = NULL;
    view->minmax = NULL;
    view->transects = NULL;
}

void opr_grid_data_range(const opr_grid *grid, double *min, double *max)
{
    const double a = grid->slope * grid->low + grid->intercept;
    const double b = grid->slope * grid->high + grid->intercept;
    *min = fmin(a, b);
    *max = fmax(a, b);
}

void opr_grid_nominal_range(const opr_grid *grid, double *min, double *max)
{
    *min = grid->nominal_range[0];
    *max = grid->nominal_range[1];
    if (!grid->has_nominal_range)
        opr_grid_data_range(grid, min, max);
}
