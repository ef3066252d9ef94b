// A transfer function that rises across a range of values, and the range that suits a volume.
#include "base/common.h"
#include "core/colormap.h"
#include "core/grid_cache.h"
#include "core/team.h"

#include <math.h>
#include <stdlib.h>

enum {
    POINTS = 65,
    MOST_VALUES = 1 << 18, // that percentiles are taken from
    LINES_A_SIDE = 48,
    LINES = 3 * LINES_A_SIDE * LINES_A_SIDE,
    MOST_DECADES = 6,
};

typedef struct values {
    double *at;
    size_t count;
} values;

static double value_at(const opr_grid *grid, size_t index)
{
    double voxel = 0;
    opr_voxels_widen(grid->type, grid->voxels, index, 1, &voxel);
    return grid->slope * voxel + grid->intercept;
}

// Each value is a mean over some voxels, which may lie in several slabs.
typedef struct collector {
    size_t size[3];
    double (*totals)[2]; // a sum and a count
} collector;

static void add_voxel(const opr_grid *slab, size_t index, double total[2])
{
    const double value = value_at(slab, index);
    if (isfinite(value)) {
        total[0] += value;
        total[1]++;
    }
}

static size_t first_voxel(const collector *self, int y, int z)
{
    return ((size_t)z * self->size[1] + (size_t)y) * self->size[0];
}

// One from each of many equal runs, at a place that keeps in step with no row or slice.
static opr_status collect_voxels(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    const collector *self = user;
    const size_t all = self->size[0] * self->size[1] * self->size[2],
                 start = first_voxel(self, y, z);
    const size_t run = (all + MOST_VALUES - 1) / MOST_VALUES;
    for (size_t first = start / run * run; first < start + slab->count && first + run <= all;
         first += run) {
        const size_t index = first + (first * 0x9e3779b97f4a7c15 >> 32) % run;
        if (index >= start && index < start + slab->count)
            add_voxel(slab, index - start, self->totals[first / run]);
    }
    return OPR_OK;
}

// The mean value on lines along each axis.
static opr_status collect_means(void *user, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)err;
    const collector *self = user;
    const size_t *size = self->size, strides[3] = {1, size[0], size[0] * size[1]};
    const size_t first = first_voxel(self, y, z);
    for (size_t line = 0; line < LINES; line++) {
        const size_t axis = line % 3,
                     places[2] = {line / 3 % LINES_A_SIDE, line / 3 / LINES_A_SIDE};
        size_t start = 0;
        for (size_t i = 0; i < 2; i++) {
            const size_t across = (axis + 1 + i) % 3;
            start += (2 * places[i] + 1) * size[across] / (2 * LINES_A_SIDE) * strides[across];
        }
        for (size_t i = first > start ? (first - start - 1) / strides[axis] + 1 : 0;
             i < size[axis] && start + i * strides[axis] < first + slab->count; i++)
            add_voxel(slab, start + i * strides[axis] - first, self->totals[line]);
    }
    return OPR_OK;
}

// The caller frees the values, even on failure.
static opr_status collect(const opr_scan *source, bool means, values *found, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(source->volume);
    const size_t count = means ? LINES : MOST_VALUES;
    collector self = {{(size_t)header->size[0], (size_t)header->size[1], (size_t)header->size[2]},
                      calloc(count, sizeof *self.totals)};
    if (!self.totals)
        return opr_fail_memory(err, count * sizeof *self.totals, "percentiles");
    found->at = *self.totals;
    OPR_TRY(opr_scan_run(source, means ? collect_means : collect_voxels, &self, err));
    OPR_TRY(opr_team_add_sums(header->team, found->at, 2 * count, err));
    for (size_t i = 0; i < count; i++)
        if (found->at[2 * i + 1] > 0)
            found->at[found->count++] = found->at[2 * i] / found->at[2 * i + 1];
    return OPR_OK;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double percentile(values sorted, double share)
{
    return sorted.at[(size_t)(share * (double)(sorted.count - 1) + 0.5)];
}

static values above(values sorted, double floor)
{
    while (sorted.count && *sorted.at <= floor) {
        sorted.at++;
        sorted.count--;
    }
    return sorted;
}

// Then colour tells the values, and opacity need not.
static bool has_many_colors(const opr_ramp_params *p)
{
    return p->colormap || p->channel == OPR_CHANNEL_RGB;
}

// The upper end is taken among what stands above the background, which may be nearly everything.
static void choose_range(const opr_ramp_params *p, bool diverges, values sorted, double range[2])
{
    if (p->logarithmic)
        sorted = above(sorted, 0);
    if (!sorted.count)
        return;
    const bool hides_background =
        !has_many_colors(p) && p->mode != OPR_MODE_MINIMUM && p->mode != OPR_MODE_AVERAGE;
    range[0] = percentile(sorted, hides_background ? 0.5 : 0.002);
    const values rest = above(sorted, range[0]);
    if (rest.count)
        range[1] = percentile(rest, 0.998);
    if (diverges && range[0] < 0 && range[1] > 0) {
        range[1] = fmax(-range[0], range[1]);
        range[0] = -range[1];
    }
}

static opr_status find_range(const opr_volume *volume, opr_ramp_params *p, bool diverges,
                             opr_error *err)
{
    opr_grid *grid = NULL;
    double *range = p->range;
    OPR_TRY(opr_volume_grid(volume, p->channel, p->frame, &grid, err));
    opr_grid_data_range(grid, &range[0], &range[1]);
    values found = {NULL, 0};
    const opr_status status = collect(&(opr_scan){volume, p->channel, p->frame, .kept = grid},
                                      p->mode == OPR_MODE_AVERAGE, &found, err);
    if (status == OPR_OK) {
        qsort(found.at, found.count, sizeof(double), by_value);
        choose_range(p, diverges, found, range);
    }
    opr_grid_release(&grid);
    free(found.at);
    OPR_TRY(status);
    if (p->logarithmic && !(range[1] > 0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "no value is above 0, so none has a logarithm; use a linear scale");
    if (range[0] >= range[1]) // a volume of one value shows it at full strength
        range[0] = range[1] - (range[1] != 0 ? fabs(range[1]) / 2 : 1);
    if (p->logarithmic)
        range[0] = fmax(range[0], range[1] * pow(10, -MOST_DECADES));
    return OPR_OK;
}

// A projection shows an entry as it stands, so there a colour map is opaque for all but its
// faintest values. Opacity adds up along the ray, and needs to start gently.
static double opacity_at(const opr_ramp_params *p, bool diverges, double t)
{
    const double strength = diverges ? fabs(2 * t - 1) : t;
    if (p->mode == OPR_MODE_COMPOSITE || p->mode == OPR_MODE_ISO)
        return 0.4 * strength * strength;
    return has_many_colors(p) ? fmin(12 * strength, 1) : strength;
}

static opr_status create(const opr_volume *volume, const opr_ramp_params *p,
                         const opr_colormap *map, opr_transfer **out, opr_error *err)
{
    const double low = p->range[0], high = p->range[1];
    if (!(low < high) || !isfinite(high - low) || (p->logarithmic && low <= 0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the range is %g to %g; it must rise%s", low, high,
                        p->logarithmic ? ", and start above 0 to be logarithmic" : "");
    opr_opacity_point opacity[POINTS];
    opr_color_point color[POINTS];
    for (int i = 0; i < POINTS; i++) {
        const double t = i / (POINTS - 1.0);
        const double value = p->logarithmic ? low * pow(high / low, t) : low + t * (high - low);
        opacity[i] =
            (opr_opacity_point){value, opacity_at(p, map && opr_colormap_diverges(map), t)};
        color[i] = (opr_color_point){value, {p->rgb[0], p->rgb[1], p->rgb[2]}};
        if (map)
            opr_colormap_color(map, t, color[i].rgb);
    }
    return opr_transfer_create(
        opr_transfer_params(.opacity = opacity, .opacity_count = POINTS, .color = color,
                            .color_count = map ? POINTS : 1, .mode = p->mode,
                            .opacity_unit_mm = opr_volume_diagonal_mm(volume) / 300,
                            .lighting =
                                p->mode == OPR_MODE_ISO ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
                            .material = {0.55, 0.65, 0.15, 24}, .logarithmic = p->logarithmic),
        out, err);
}

opr_status opr_transfer_create_ramp(const opr_volume *volume, const opr_ramp_params *params,
                                    opr_transfer **out, opr_error *err)
{
    if (!volume || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_transfer_create_ramp: `volume` or `out` is NULL");
    *out = NULL;
    opr_ramp_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_ramp_params, &p, params ? params : opr_ramp_params(), err));
    p.mode = p.mode ? p.mode : OPR_MODE_COMPOSITE;
    if (p.rgb[0] == 0 && p.rgb[1] == 0 && p.rgb[2] == 0)
        p.rgb[0] = p.rgb[1] = p.rgb[2] = 1;
    const opr_colormap *map = p.colormap ? opr_colormap_named(p.colormap) : NULL;
    if (p.colormap && !map)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "there is no colour map \"%s\"; opr_colormap_at() lists them", p.colormap);
    if (p.range[0] == 0 && p.range[1] == 0)
        OPR_TRY(find_range(volume, &p, map && opr_colormap_diverges(map), err));
    return create(volume, &p, map, out, err);
}
