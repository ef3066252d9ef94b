#include "core/missing.h"

#include "base/common.h"

#include <float.h>
#include <math.h>
#include <string.h>

opr_extremes opr_extremes_start(const opr_volume_params *header)
{
    opr_extremes self = {.stated = {INFINITY, -INFINITY},
                         .ends = {{INFINITY, INFINITY, 0}, {INFINITY, INFINITY, 0}}};
    if (opr_states_missing(header))
        opr_find_stated(header, header->facts->missing_range, self.stated);
    return self;
}

static inline void note(struct opr_end *end, double value, uint64_t count)
{
    if (value < end->value)
        *end = (struct opr_end){value, end->value, count};
    else if (value == end->value)
        end->count += count;
    else if (value < end->next)
        end->next = value;
}

void opr_extremes_merge(const void *context, void *into, const void *next)
{
    (void)context;
    opr_extremes *self = into;
    const opr_extremes *other = next;
    self->stated_count += other->stated_count;
    self->not_finite_count += other->not_finite_count;
    for (int i = 0; i < 2; i++) {
        note(&self->ends[i], other->ends[i].value, other->ends[i].count);
        note(&self->ends[i], other->ends[i].next, 0);
    }
}

// Notes the two least of `sign` x the voxels, which are finite. `least` is the first of those.
static inline void note_floats(struct opr_end *end, const float *voxels, size_t length, float sign,
                               float least)
{
    if (least >= end->next)
        return;
    float next = INFINITY;
    int count = 0;
#pragma omp simd reduction(min : next) reduction(+ : count)
    for (size_t i = 0; i < length; i++) {
        const float value = sign * voxels[i], other = value > least ? value : INFINITY;
        count += value == least;
        next = other < next ? other : next;
    }
    note(end, least, (uint64_t)count);
    note(end, next, 0);
}

// As fast as memory gives them, for a run in which none is missing. Returns false for any other.
static bool add_plain_floats(opr_extremes *self, const float *voxels, size_t length)
{
    float low = INFINITY, high = -INFINITY;
    int not_finite = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(| : not_finite)
    for (size_t i = 0; i < length; i++) {
        low = voxels[i] < low ? voxels[i] : low;
        high = voxels[i] > high ? voxels[i] : high;
        not_finite |= !(fabsf(voxels[i]) <= FLT_MAX);
    }
    if (not_finite || (low <= self->stated[1] && high >= self->stated[0]))
        return false;
    note_floats(&self->ends[0], voxels, length, 1, low);
    note_floats(&self->ends[1], voxels, length, -1, -high);
    return true;
}

static void add_run(opr_extremes *to, const opr_grid *slab, size_t first)
{
    double run[OPR_RUN];
    const size_t length = opr_run_length(first, slab->count);
    if (slab->type == OPR_F32 && add_plain_floats(to, (const float *)slab->voxels + first, length))
        return;
    opr_extremes self = *to;
    opr_voxels_widen(slab->type, slab->voxels, first, length, run);
    for (size_t i = 0; i < length; i++)
        if (!isfinite(run[i])) {
            self.not_finite_count++;
        } else if (run[i] >= self.stated[0] && run[i] <= self.stated[1]) {
            self.stated_count++;
        } else if (run[i] < self.ends[0].next || -run[i] < self.ends[1].next) {
            note(&self.ends[0], run[i], 1);
            note(&self.ends[1], -run[i], 1);
        }
    *to = self;
}

// Most grids of integers need no more than their range, which is far quicker to find.
static bool add_range_alone(opr_extremes *self, const opr_grid *slab)
{
    double range[2];
    opr_grid_find_range(slab, range);
    if (range[0] <= self->stated[1] && range[1] >= self->stated[0])
        return false;
    note(&self->ends[0], range[0], 1);
    note(&self->ends[1], -range[1], 1);
    return true;
}

enum { PARTS = 128 };

typedef struct search {
    const opr_grid *slab;
    size_t part_length; // in whole runs
    opr_extremes start, found[PARTS];
} search;

static void search_part(void *user, size_t part)
{
    search *self = user;
    opr_extremes own = self->start;
    const size_t end = (part + 1) * self->part_length;
    for (size_t first = part * self->part_length; first < end && first < self->slab->count;
         first += OPR_RUN)
        add_run(&own, self->slab, first);
    self->found[part] = own;
}

void opr_extremes_add(opr_extremes *self, const opr_grid *slab)
{
    if (!opr_type_is_real(slab->type) && add_range_alone(self, slab))
        return;
    opr_extremes start = *self;
    start.stated_count = start.not_finite_count = start.ends[0].count = start.ends[1].count = 0;
    search all = {slab, (slab->count / PARTS / OPR_TURN + 1) * OPR_TURN, .start = start};
    const size_t parts = (slab->count + all.part_length - 1) / all.part_length;
    opr_parallel_for(parts, 1, search_part, &all);
    for (size_t i = 0; i < parts; i++)
        opr_extremes_merge(NULL, self, &all.found[i]);
}

// As 999, 9999.9 and 9.99e8 are, or the limits of a 16-bit integer.
static bool is_customary_fill(double magnitude)
{
    const double digits = magnitude / pow(10, floor(log10(magnitude)));
    for (int nines = 2; nines <= 8 && magnitude >= 99; nines++)
        if (fabs(digits - (10 - pow(10, 1 - nines))) < 2e-6)
            return true;
    return magnitude == INT16_MAX || magnitude == -(double)INT16_MIN || magnitude == UINT16_MAX;
}

// Whether `value`, which occurs `count` times, stands for no data beside the values from `low` to
// `high`. Taking real data for missing would be worse than overlooking a sentinel, so the less
// customary a number is, the further out it has to lie. A constant body in a noisy field, or a
// point source, does not qualify.
static bool is_sentinel(double value, uint64_t count, double low, double high)
{
    const double span = high - low, rest = fmax(fabs(low), fabs(high));
    const double gap = value < low ? low - value : value - high;
    if (fabs(value) >= 1e19)
        return fabs(value) > 1e6 * rest;
    if (count < 2 || fabs(value) < 99)
        return false;
    if (value < 0 && value < low && is_customary_fill(-value))
        return gap > span / 2;
    const bool is_customary = value > high && is_customary_fill(value);
    return span > 0 && gap > (is_customary ? 5 : value < 0 ? 100 : 1e4) * fmax(span, rest);
}

opr_value_ranges opr_extremes_finish(const opr_extremes *self, const opr_volume_params *header)
{
    opr_value_ranges found = {.valid = {self->ends[0].value, -self->ends[1].value},
                              .missing = {INFINITY, -INFINITY}};
    if (self->stated_count)
        memcpy(found.missing, self->stated, sizeof found.missing);
    const bool detects = opr_type_is_real(header->type) && header->facts &&
                         header->facts->missing == OPR_MISSING_DETECT &&
                         found.valid[0] < found.valid[1];
    for (int end = 0; end < 2 && detects && !opr_ranges_mask(&found); end++) {
        double rest[2] = {found.valid[0], found.valid[1]};
        rest[end] = end ? -self->ends[1].next : self->ends[0].next;
        const double a = header->slope * rest[0] + header->intercept;
        const double b = header->slope * rest[1] + header->intercept;
        if (is_sentinel(header->slope * found.valid[end] + header->intercept, self->ends[end].count,
                        fmin(a, b), fmax(a, b))) {
            found.missing[0] = found.missing[1] = found.valid[end];
            found.valid[end] = rest[end];
        }
    }
    found.has_missing = self->not_finite_count || opr_ranges_mask(&found);
    return found;
}

static opr_value_ranges find_value_ranges(const opr_volume_params *header, const opr_grid *grid)
{
    opr_extremes extremes = opr_extremes_start(header);
    opr_extremes_add(&extremes, grid);
    return opr_extremes_finish(&extremes, header);
}

opr_status opr_grid_create(const opr_volume_params *header, const void *voxels, void *owned,
                           opr_grid **out, opr_error *err)
{
    OPR_TRY(opr_grid_wrap(header, voxels, owned, out, err));
    if (header->memory != OPR_MEMORY_HOST)
        return OPR_OK;
    const opr_value_ranges ranges = find_value_ranges(header, *out);
    const opr_status status = opr_grid_fit(*out, &ranges, err);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}
