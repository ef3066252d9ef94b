// Guesses what a volume holds, and what surrounds that, from some of its voxels.
#include "base/common.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/percentiles.h"
#include "core/team.h"

#include <float.h>
#include <math.h>

enum { MOST_PROBES = 1 << 17 };

// A pass over the voxels that a volume keeps, or over all of them for a team, which keeps none.
typedef struct probe {
    int size[3];
    double min, max;
    double *sums;
} probe;

static opr_status run_probe(opr_scan scan, opr_visit_fn *visit, probe *self, size_t count,
                            opr_error *err)
{
    opr_grid *grid = NULL;
    scan.volume = opr_summary_of(scan.volume);
    OPR_TRY(opr_volume_grid(scan.volume, scan.channel, scan.frame, &grid, err));
    const opr_team *team = opr_full_header(scan.volume)->team;
    memcpy(self->size, team ? opr_whole_region(scan.volume, 1).size : grid->size,
           sizeof self->size);
    opr_grid_data_range(grid, &self->min, &self->max);
    scan.kept = grid;
    const opr_status status =
        team ? opr_scan_run(&scan, visit, self, err) : visit(self, grid, 0, 0, err);
    opr_grid_release(&grid);
    OPR_TRY(status);
    return opr_team_add_sums(team, self->sums, count, err);
}

// ---- Content ----

// Voxels by their value in Hounsfield units, and pairs of neighbours of which neither is 0.
enum {
    ALL,
    BELOW_AIR,
    AIR,
    ABOVE_AIR,
    TISSUE,
    ZERO,
    FRACTIONAL,
    BELOW_GREATEST,
    PAIRS, // along each axis
    UNEQUAL = PAIRS + 3,
    NEARLY_EQUAL = UNEQUAL + 3,
    COUNTS,
};

static void count_voxel(const opr_grid *slab, size_t index, const probe *self)
{
    double *counts = self->sums;
    const double value = opr_grid_value(slab, index);
    if (!isfinite(value))
        return;
    counts[ALL]++;
    counts[BELOW_AIR] += value >= -1450 && value < -1150;
    counts[AIR] += value >= -1100 && value <= -850;
    counts[ABOVE_AIR] += value >= -650 && value < -350;
    counts[TISSUE] += value >= -200 && value < 600;
    counts[ZERO] += value == 0;
    counts[FRACTIONAL] += value != round(value);
    counts[BELOW_GREATEST] += value != 0 && value < self->max;
    size_t stride = 1;
    for (int axis = 0; axis < 3 && value != 0; stride *= (size_t)slab->size[axis++]) {
        const double other =
            index / stride % (size_t)slab->size[axis] ? opr_grid_value(slab, index - stride) : 0;
        counts[PAIRS + axis] += other != 0;
        counts[UNEQUAL + axis] += other != 0 && other != value;
        counts[NEARLY_EQUAL] += other != 0 && other != value && fabs(other - value) <= 2;
    }
}

// One voxel from each of many equal runs, at a place that keeps in step with no row or slice.
static opr_status count_slab(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)y, (void)z, (void)err;
    const probe *self = user;
    const size_t run =
        (size_t)self->size[0] * (size_t)self->size[1] * (size_t)self->size[2] / MOST_PROBES + 1;
    for (size_t first = 0; first + run <= slab->count; first += run)
        count_voxel(slab, first + (first * 0x9e3779b97f4a7c15 >> 32) % run, self);
    return OPR_OK;
}

// Air is a peak at -1000, with next to nothing below it. A signed field that reaches as far has
// tails instead.
static bool is_ct(const probe *found)
{
    const double *n = found->sums;
    return found->min < -900 && found->min > -40000 && found->max > 250 && n[AIR] > 0.03 * n[ALL] &&
           n[TISSUE] > 0.005 * n[ALL] && n[BELOW_AIR] < n[AIR] / 8 && n[ABOVE_AIR] < n[AIR] / 1.5;
}

// Labels are whole numbers on a background of 0, and change only at their borders. So does a smooth
// field of few levels, but only ever to the next level.
static bool are_labels(const probe *found)
{
    const double *n = found->sums, unequal = n[UNEQUAL] + n[UNEQUAL + 1] + n[UNEQUAL + 2];
    bool are_flat = found->min == 0 && n[FRACTIONAL] == 0 && n[BELOW_GREATEST] > 0 &&
                    n[ZERO] > 0.02 * n[ALL] && n[PAIRS] > 0;
    for (int axis = 0; axis < 3; axis++)
        are_flat &= n[UNEQUAL + axis] <= 0.3 * n[PAIRS + axis];
    return are_flat && unequal <= 0.2 * (n[PAIRS] + n[PAIRS + 1] + n[PAIRS + 2]) &&
           (found->max <= 16 || n[NEARLY_EQUAL] <= 0.8 * unequal);
}

opr_status opr_volume_find_content(const opr_volume *volume, int channel, int frame,
                                   opr_content *out, opr_error *err)
{
    if (!volume || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_find_content: `volume` or `out` is NULL");
    const opr_volume_params *header = opr_full_header(volume);
    *out = channel == OPR_CHANNEL_RGB         ? OPR_CONTENT_PHOTOGRAPH
           : channel == OPR_CHANNEL_MAGNITUDE ? OPR_CONTENT_VECTOR_FIELD
                                              : header->facts->content;
    if (*out)
        return OPR_OK;
    double counts[COUNTS] = {0};
    probe found = {.sums = counts};
    const opr_scan middle = {volume, channel, frame == OPR_ALL_FRAMES ? header->frames / 2 : frame,
                             .kept = NULL};
    OPR_TRY(run_probe(middle, count_slab, &found, COUNTS, err));
    const bool has_components = header->channels == 3 && opr_type_is_real(header->type);
    *out = has_components && found.min < -0.2 * fabs(found.max) ? OPR_CONTENT_VECTOR_FIELD
           : is_ct(&found)                                      ? OPR_CONTENT_CT
           : header->channels == 1 && are_labels(&found)        ? OPR_CONTENT_LABELS
                                                                : OPR_CONTENT_SCALAR_FIELD;
    return OPR_OK;
}

// ---- Background ----

enum { FACE_SIDE = 12, FACE_POINTS = 6 * FACE_SIDE * FACE_SIDE };

// Notes each point's value, and that it has one. A flat volume has only its rim.
static opr_status read_faces(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    const probe *self = user;
    for (int i = 0; i < FACE_POINTS; i++) {
        const int axis = i % 3, places[2] = {i / 6 % FACE_SIDE, i / 6 / FACE_SIDE};
        int at[3];
        at[axis] = i / 3 % 2 ? self->size[axis] - 1 : 0;
        for (int k = 0; k < 2; k++)
            at[(axis + 1 + k) % 3] =
                (2 * places[k] + 1) * self->size[(axis + 1 + k) % 3] / (2 * FACE_SIDE);
        if (at[1] < y || at[1] >= y + slab->size[1] || at[2] < z || at[2] >= z + slab->size[2] ||
            self->size[axis] == 1)
            continue;
        const size_t row = (size_t)(at[2] - z) * (size_t)slab->size[1] + (size_t)(at[1] - y);
        const double value = opr_grid_value(slab, row * (size_t)slab->size[0] + (size_t)at[0]);
        self->sums[2 * i] = isfinite(value) ? value : 0;
        self->sums[2 * i + 1] = isfinite(value) != 0;
    }
    return OPR_OK;
}

opr_status opr_volume_find_background(const opr_volume *volume, int channel, int frame, double *out,
                                      opr_error *err)
{
    if (!volume || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_find_background: `volume` or `out` is NULL");
    double sums[2 * FACE_POINTS] = {0};
    probe found = {.sums = sums};
    OPR_TRY(run_probe((opr_scan){volume, channel, frame, .kept = NULL}, read_faces, &found,
                      OPR_COUNT(sums), err));
    opr_values faces = {.at = sums};
    for (size_t i = 0; i < FACE_POINTS; i++)
        if (sums[2 * i + 1] > 0)
            faces.at[faces.count++] = sums[2 * i];
    opr_values_sort(&faces);
    *out = faces.count >= FACE_POINTS / 4   ? opr_percentile(faces, 0.25)
           : found.min < 0 && found.max > 0 ? 0
                                            : -DBL_MAX;
    return OPR_OK;
}
