#include "io/volume/rectilinear.h"

#include <inttypes.h>

enum { SLAB_BYTES = 8 << 20 };

// A sample of the even grid lies `weight` of the way from one of the file's to the next.
typedef struct tap {
    int64_t below;
    double weight;
} tap;

typedef struct resampler {
    opr_volume_params inner;
    opr_progress progress;
    tap *taps[3];
    opr_type type;
    double missing[2]; // as stored
} resampler;

static void release(void *user)
{
    resampler *self = user;
    self->inner.release(self->inner.user);
    for (int axis = 0; axis < 3; axis++)
        free(self->taps[axis]);
    free(self);
}

// ---- Reading ----

// What may stand for no data must reach the core as it is, and not blended with its neighbours.
static bool may_be_missing(const resampler *self, double value)
{
    return !(fabs(value) < 1e19) || value == -999 || value == -9999 ||
           (value >= self->missing[0] && value <= self->missing[1]);
}

static size_t index_in(const opr_region *box, const tap taps[3], int corner)
{
    size_t index = 0;
    for (int axis = 3; axis-- > 0;)
        index = index * (size_t)box->size[axis] +
                (size_t)(taps[axis].below + (corner >> axis & 1) - box->origin[axis]);
    return index;
}

static double blend(const resampler *self, const opr_region *box, const void *stored,
                    const tap taps[3], int nearest)
{
    const double own = opr_load_number(stored, self->inner.type, index_in(box, taps, nearest));
    double sum = 0, total = 0;
    for (int corner = 0; corner < 8 && !may_be_missing(self, own); corner++) {
        double weight = 1;
        for (int axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? taps[axis].weight : 1 - taps[axis].weight;
        const double value =
            weight > 0 ? opr_load_number(stored, self->inner.type, index_in(box, taps, corner))
                       : own;
        weight = may_be_missing(self, value) ? 0 : weight;
        sum += weight > 0 ? weight * (value - own) : 0;
        total += weight;
    }
    return total > 0 ? own + sum / total : own;
}

typedef struct resampling {
    const resampler *by;
    const opr_region *box, *part;
    const char *stored;
    char *out;
} resampling;

// Whole numbers may be labels, so they take the nearest sample.
static void resample_row(void *user, size_t index)
{
    const resampling *job = user;
    const resampler *self = job->by;
    const opr_region *box = job->box, *part = job->part;
    const size_t size = opr_type_size(self->type);
    const int64_t row = (int64_t)index;
    for (int64_t x = 0; x < part->size[0]; x++) {
        const tap taps[] = {self->taps[0][part->origin[0] + x],
                            self->taps[1][part->origin[1] + row % part->size[1]],
                            self->taps[2][part->origin[2] + row / part->size[1]]};
        const int nearest =
            (taps[0].weight > 0.5) | (taps[1].weight > 0.5) << 1 | (taps[2].weight > 0.5) << 2;
        const size_t at = (size_t)(row * part->size[0] + x);
        if (self->type == OPR_F32)
            ((float *)job->out)[at] = (float)blend(self, box, job->stored, taps, nearest);
        else if (self->type == OPR_F64)
            ((double *)job->out)[at] = blend(self, box, job->stored, taps, nearest);
        else
            memcpy(job->out + at * size, job->stored + index_in(box, taps, nearest) * size, size);
    }
}

static void resample(const resampler *self, const opr_region *box, const char *stored,
                     const opr_region *part, void *out)
{
    opr_parallel_for((size_t)(part->size[1] * part->size[2]), (size_t)((1 << 14) / part->size[0]),
                     resample_row, &(resampling){self, box, part, stored, out});
}

// The file's samples that a part of the even grid needs.
static opr_region box_for(const resampler *self, opr_region part, size_t *bytes)
{
    *bytes = opr_type_size(self->inner.type);
    for (int axis = 0; axis < 3; axis++) {
        const tap *first = self->taps[axis] + part.origin[axis],
                  *last = first + part.size[axis] - 1;
        part.origin[axis] = first->below;
        part.size[axis] =
            (int64_t)opr_min((uint64_t)last->below + 2, (uint64_t)self->inner.size[axis]) -
            first->below;
        *bytes *= (size_t)part.size[axis];
    }
    return part;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const resampler *self = user;
    const size_t slice = (size_t)(region->size[0] * region->size[1]) * opr_type_size(self->type);
    opr_status status = OPR_OK;
    opr_region part = *region;
    for (int64_t z = 0; z < region->size[2] && status == OPR_OK; z += part.size[2]) {
        size_t bytes = 0;
        part.origin[2] = region->origin[2] + z;
        for (part.size[2] = 1; z + part.size[2] < region->size[2] && bytes < SLAB_BYTES;
             part.size[2]++)
            box_for(self, part, &bytes);
        const opr_region box = box_for(self, part, &bytes);
        char *stored = malloc(bytes);
        status = stored ? self->inner.read(self->inner.user, &box, stored, err)
                        : opr_fail_memory(err, bytes, "resampling");
        if (status == OPR_OK) {
            resample(self, &box, stored, &part, (char *)voxels + (size_t)z * slice);
            status = opr_advance(&self->progress, (uint64_t)(z + part.size[2]),
                                 (uint64_t)region->size[2], err);
        }
        free(stored);
    }
    return status;
}

// ---- Planning ----

static double mean_step(const double *at, int64_t count)
{
    return at && count > 1 ? (at[count - 1] - at[0]) / (double)(count - 1) : 0;
}

// The least step, or 0 if the coordinates do not run one way.
static double least_step(const double *at, int64_t count)
{
    const double sign = copysign(1, mean_step(at, count));
    double least = INFINITY;
    for (int64_t i = 1; i < count; i++)
        least = sign * (at[i] - at[i - 1]) > 0 ? fmin(least, sign * (at[i] - at[i - 1])) : 0;
    return isfinite(mean_step(at, count)) ? least : 0;
}

// Coordinates are often floats, or decimals with few digits.
static bool is_even(const double *at, int64_t count)
{
    const double step = mean_step(at, count);
    for (int64_t i = 1; at && i < count; i++)
        if (!(fabs(at[i] - at[0] - (double)i * step) < 0.03 * fabs(step)))
            return false;
    return true;
}

// `at` is NULL for an axis that stays as it is.
static void fill_taps(const double *at, int64_t count, tap *taps, int64_t wanted)
{
    for (int64_t i = 0, below = 0; i < wanted; i++) {
        taps[i] = (tap){i, 0};
        if (!at)
            continue;
        const double place = at[0] + (at[count - 1] - at[0]) * (double)i / (double)(wanted - 1);
        while (below + 2 < count && (place - at[below]) / (at[below + 1] - at[below]) >= 1)
            below++;
        taps[i] = (tap){below, fmin(fmax((place - at[below]) / (at[below + 1] - at[below]), 0), 1)};
    }
}

static opr_status wrap(const opr_input *input, const double *const uneven[3],
                       const int64_t shape[5], opr_volume_params *header, opr_error *err)
{
    const opr_volume_params inner = *header;
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(resampler), err));
    header->sequential = inner.sequential;
    resampler *self = header->user;
    const double slope = inner.slope != 0 ? inner.slope : 1;
    const bool is_stated = inner.facts->missing == OPR_MISSING_STATED;
    const double fill = (inner.facts->missing_range[0] - inner.intercept) / slope;
    const bool is_packed = slope != 1 && inner.type != OPR_F64;
    *self = (resampler){
        inner, input->progress, .type = is_packed ? OPR_F32 : inner.type,
        .missing = {is_stated ? fill - 1e-6 * fabs(fill) : INFINITY, fill + 1e-6 * fabs(fill)}};
    for (int axis = 0; axis < 3; axis++) {
        self->taps[axis] = calloc((size_t)shape[axis], sizeof(tap));
        if (!self->taps[axis])
            return opr_fail_memory(err, (size_t)shape[axis] * sizeof(tap), "resampling");
        fill_taps(uneven[axis], inner.size[axis], self->taps[axis], shape[axis]);
    }
    opr_input_note(input,
                   "its spacing is uneven; %" PRId64 "x%" PRId64 "x%" PRId64
                   " samples were resampled to %" PRId64 "x%" PRId64 "x%" PRId64,
                   inner.size[0], inner.size[1], inner.size[2], shape[0], shape[1], shape[2]);
    header->type = self->type;
    return opr_header_set_shape(header, shape, err);
}

opr_status opr_place_rectilinear(const opr_input *input, double *const coordinates[3],
                                 opr_volume_params *header, opr_error *err)
{
    // The finest step is kept if that makes the volume at most 4 to 8 times as large.
    static const double growth[] = {1, 4, 2.8, 2};
    const double *uneven[3] = {NULL, NULL, NULL};
    int uneven_count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (!is_even(coordinates[axis], header->size[axis])) {
            uneven[axis] = coordinates[axis];
            uneven_count++;
        }
    int64_t shape[] = {header->size[0], header->size[1], header->size[2], header->channels,
                       header->frames};
    double spacing[3];
    bool stated[3];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t count = header->size[axis];
        const double span = mean_step(coordinates[axis], count) * (double)(count - 1);
        const double least = uneven[axis] ? least_step(uneven[axis], count) : 1;
        if (least == 0)
            return OPR_FAIL(
                err, OPR_ERR_FORMAT,
                "its %c coordinates neither rise nor fall throughout; sort the data by them",
                "xyz"[axis]);
        if (uneven[axis])
            shape[axis] = (int64_t)fmin(round(fabs(span) / least) + 1,
                                        fmin(growth[uneven_count] * (double)count, OPR_MAX_COUNT));
        stated[axis] = span != 0;
        spacing[axis] = stated[axis] ? span / (double)(shape[axis] - 1) : 0;
    }
    opr_header_set_spacing(header, spacing);
    for (int axis = 0; axis < 3; axis++)
        header->index_to_lps[12 + axis] = coordinates[axis] ? coordinates[axis][0] : 0;
    opr_header_state_geometry(header, stated, coordinates[0] || coordinates[1] || coordinates[2]);
    return uneven_count ? wrap(input, uneven, shape, header, err) : OPR_OK;
}
