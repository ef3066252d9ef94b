// Most volumes are a background (the histogram's tallest peak) and something in it. The background
// and its noise become transparent, and opacity and brightness rise away from it. CT gets bone,
// because its values mean the same in every scan.
#include "core/automatic.h"

#include "base/common.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/percentiles.h"
#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = 2048, MAX_POINTS = 16 };

typedef struct histogram {
    uint64_t counts[BINS];
    double low, width; // of one bin
} histogram;

// One point of a function: where it lies, from 0 to 1 across a window of values, and what it shows.
typedef struct stop {
    double at, opacity, rgb[3];
} stop;

static const stop hounsfield[] = {
    {-300, 0, {0.55, 0.25, 0.15}},   {-50, 0, {0.95, 0.60, 0.45}},
    {20, 0.002, {0.95, 0.45, 0.35}}, {110, 0.006, {0.95, 0.45, 0.32}},
    {180, 0.12, {0.95, 0.72, 0.52}}, {400, 0.7, {1.00, 0.94, 0.82}},
    {1500, 0.9, {1.00, 1.00, 0.97}}, {2500, 0.95, {0.80, 0.90, 1.00}},
};

static const stop above[] = {
    {0, 0, {0.80, 0.35, 0.22}},      {0.12, 0.004, {0.85, 0.42, 0.27}},
    {0.3, 0.09, {0.93, 0.62, 0.45}}, {0.6, 0.35, {1.00, 0.85, 0.66}},
    {1, 0.7, {1.00, 0.96, 0.86}},
};

static const stop below[] = {
    {0, 0.7, {0.90, 0.97, 1.00}},    {0.4, 0.35, {0.55, 0.78, 1.00}},
    {0.7, 0.09, {0.28, 0.50, 0.90}}, {0.88, 0.004, {0.15, 0.25, 0.62}},
    {1, 0, {0.08, 0.10, 0.35}},
};

static const stop uniform[] = {{0, 0, {0.9, 0.85, 0.8}}};

typedef struct curves {
    opr_opacity_point opacity[MAX_POINTS];
    opr_color_point color[MAX_POINTS];
    size_t count;
} curves;

static void add_stops(curves *to, const stop *stops, size_t count, double low, double high)
{
    for (const stop *s = stops; s < stops + count; s++, to->count++) {
        double value = low + s->at * (high - low);
        if (to->count)
            value = fmax(value, to->opacity[to->count - 1].value);
        to->opacity[to->count] = (opr_opacity_point){value, s->opacity};
        to->color[to->count] = (opr_color_point){value, {s->rgb[0], s->rgb[1], s->rgb[2]}};
    }
}

static double edge(const histogram *h, int bin)
{
    return h->low + bin * h->width;
}

static int bin_of(const histogram *h, double value)
{
    return (int)fmin(fmax((value - h->low) / h->width, 0), BINS);
}

static double count_in(const histogram *h, int first, int end)
{
    double sum = 0;
    for (int bin = first; bin < end; bin++)
        sum += (double)h->counts[bin];
    return sum;
}

// The bin, from `first` up to `end`, that holds the given quantile of the values in that span.
static int quantile(const histogram *h, int first, int end, double fraction)
{
    double remaining = fraction * count_in(h, first, end);
    int bin = first;
    while (bin < end - 1 && (remaining -= (double)h->counts[bin]) > 0)
        bin++;
    return bin;
}

// One frame's voxels, or a sample from several.
typedef struct source {
    const opr_tally *tally;
    opr_values sample;
} source;

static opr_status fill(const source *from, double low, double high, histogram *h, opr_error *err)
{
    *h = (histogram){.low = low, .width = (high - low) / BINS};
    if (from->tally)
        return opr_tally_histogram(from->tally, low, high, h->counts, BINS, err);
    for (size_t i = 0; i < from->sample.count; i++)
        h->counts[(int)fmin(bin_of(h, from->sample.at[i]), BINS - 1)]++;
    return OPR_OK;
}

// Narrows the range until a few wild values no longer squeeze the rest into a handful of bins.
static opr_status measure(const source *from, double low, double high, histogram *h, opr_error *err)
{
    for (int round = 0; round < 12; round++) {
        histogram next;
        OPR_TRY(fill(from, low, high, &next, err));
        const int first = quantile(&next, 0, BINS, 1e-4), last = quantile(&next, 0, BINS, 1 - 1e-4);
        const bool spread = last - first >= BINS / 32;
        if (round == 0 || spread)
            *h = next;
        low = edge(&next, first);
        high = edge(&next, last + 1);
        if (spread || !(low < high))
            break;
    }
    return OPR_OK;
}

static void add_by_histogram(curves *to, const histogram *h, bool may_be_signed)
{
    int peak = 0;
    for (int bin = 1; bin < BINS; bin++)
        peak = h->counts[bin] > h->counts[peak] ? bin : peak;
    const int lowest = quantile(h, 0, peak + 1, 0.005), highest = quantile(h, peak, BINS, 1);
    const int top = peak + 1 < BINS ? quantile(h, peak + 1, highest + 1, 0.995) : peak;
    const int bottom = peak > 0 ? quantile(h, 0, peak, 0.005) : 0;

    // A peak well inside a range with both signs is the zero of a signed field.
    const bool signed_field = may_be_signed && edge(h, bottom) < 0 && edge(h, top) > 0 &&
                              fabs(edge(h, peak)) < 0.2 * (top - bottom) * h->width &&
                              peak - bottom > (top - peak) / 4;
    if (signed_field) {
        add_stops(to, below, OPR_COUNT(below), edge(h, bottom), edge(h, peak));
        add_stops(to, above, OPR_COUNT(above), edge(h, peak + 1), edge(h, top + 1));
    } else if (may_be_signed && edge(h, bottom) < 0 &&
               fabs(edge(h, top)) < 0.02 * -edge(h, bottom) && top - peak < (peak - bottom) / 10) {
        add_stops(to, below, OPR_COUNT(below), edge(h, bottom), edge(h, peak)); // a well below 0
    } else if (peak - lowest < top - peak) {
        add_stops(to, above, OPR_COUNT(above), edge(h, peak + 1), edge(h, top + 1));
    } else { // the commonest value is a bright one: it is the object
        add_stops(to, above, OPR_COUNT(above), edge(h, bottom + 1), edge(h, top + 1));
    }
}

// Gives the function that the same values would get if the bright ones were the high ones.
static void add_inverted(curves *to, const histogram *h)
{
    histogram mirror = {.low = -edge(h, BINS), .width = h->width};
    curves upright = {0};
    for (int bin = 0; bin < BINS; bin++)
        mirror.counts[bin] = h->counts[BINS - 1 - bin];
    add_by_histogram(&upright, &mirror, false);
    for (size_t i = upright.count; i-- > 0; to->count++) {
        to->opacity[to->count] = upright.opacity[i];
        to->color[to->count] = upright.color[i];
        to->opacity[to->count].value = to->color[to->count].value = -upright.opacity[i].value;
    }
}

static opr_status add_by_values(curves *to, const opr_volume *volume, const source *from,
                                bool is_ct, opr_error *err)
{
    enum { BONE_HU = 200 };
    const double min = from->sample.min, max = from->sample.max;
    const bool low_is_bright = opr_volume_describe(volume)->low_is_bright;
    histogram h;
    if (min == max) {
        add_stops(to, uniform, OPR_COUNT(uniform), min, max);
    } else if (is_ct && max > BONE_HU && min < BONE_HU && !low_is_bright) {
        add_stops(to, hounsfield, OPR_COUNT(hounsfield), 0, 1);
    } else {
        OPR_TRY(measure(from, min, max, &h, err));
        if (low_is_bright)
            add_inverted(to, &h);
        else
            add_by_histogram(to, &h, !is_ct);
    }
    return OPR_OK;
}

static opr_status add_by_tally(curves *to, opr_scan scan, bool is_ct, opr_error *err)
{
    opr_tally tally = opr_tally_create(scan);
    source from = {.tally = &tally};
    opr_grid_data_range(scan.kept, &from.sample.min, &from.sample.max);
    const opr_status status = add_by_values(to, scan.volume, &from, is_ct, err);
    opr_tally_release(&tally);
    return status;
}

static opr_status add_by_sample(curves *to, opr_scan scan, bool is_ct, opr_error *err)
{
    source from = {0};
    opr_status status =
        opr_values_collect(scan.volume, scan.channel, scan.frame, false, &from.sample, err);
    if (status == OPR_OK)
        status = add_by_values(to, scan.volume, &from, is_ct, err);
    free(from.sample.at);
    return status;
}

// A tally is exact, but knows neither of several frames nor of missing voxels.
static opr_status add_for_frame(curves *to, opr_scan scan, bool is_ct, opr_error *err)
{
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(scan.volume, scan.channel, scan.frame, &grid, err));
    scan.kept = grid;
    const opr_status status =
        (grid->stored.has_missing ? add_by_sample : add_by_tally)(to, scan, is_ct, err);
    opr_grid_release(&grid);
    return status;
}

opr_status opr_transfer_by_histogram(const opr_volume *volume, int channel, int frame, bool is_ct,
                                     opr_transfer **out, opr_error *err)
{
    curves function = {0};
    int frames[OPR_MOST_FITTED_FRAMES];
    const bool is_series = opr_frames_to_fit(volume, frame, frames) > 1;
    const opr_scan scan = {opr_summary_of(volume), channel, is_series ? frame : frames[0],
                           .kept = NULL};
    OPR_TRY((is_series ? add_by_sample : add_for_frame)(&function, scan, is_ct, err));
    return opr_transfer_create(
        opr_transfer_params(.opacity = function.opacity, .opacity_count = function.count,
                            .color = function.color, .color_count = function.count,
                            .opacity_unit_mm = opr_volume_diagonal_mm(volume) / 300,
                            .lighting = OPR_LIGHTING_PHONG, .material = {0.35, 0.7, 0.15, 24}),
        out, err);
}
