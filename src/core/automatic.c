// A transfer function from the histogram alone.
//
// Most volumes are a background (the histogram's tallest peak) and something in it. The background
// and its noise become transparent, and opacity and brightness rise away from it. CT is recognised
// by its air and gets bone, because its values mean the same in every scan.
#include "base/common.h"
#include "core/grid_cache.h"
#include "core/statistics.h"

#include <math.h>

enum { BINS = 2048, MAX_POINTS = 16 };

typedef struct histogram {
    uint64_t counts[BINS];
    double low, width; // of one bin
    double total;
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

static const stop uniform[] = {{0, 0.01, {0.9, 0.85, 0.8}}};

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

// Narrows the range until a few wild values no longer squeeze the rest into a handful of bins.
static opr_status measure(const opr_tally *tally, double low, double high, histogram *h,
                          opr_error *err)
{
    for (int round = 0; round < 12; round++) {
        histogram next = {.low = low, .width = (high - low) / BINS};
        OPR_TRY(opr_tally_histogram(tally, low, high, next.counts, BINS, err));
        next.total = count_in(&next, 0, BINS);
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

static bool is_ct(const histogram *h, double min, double max)
{
    const double air = count_in(h, bin_of(h, -1100), bin_of(h, -850) + 1);
    const double tissue = count_in(h, bin_of(h, -200), bin_of(h, 600));
    return min < -900 && min > -9000 && max > 250 && air > 0.03 * h->total &&
           tissue > 0.005 * h->total && count_in(h, bin_of(h, 850), bin_of(h, 1100)) < air / 2;
}

static void add_by_histogram(curves *to, const histogram *h)
{
    int peak = 0;
    for (int bin = 1; bin < BINS; bin++)
        peak = h->counts[bin] > h->counts[peak] ? bin : peak;
    const int lowest = quantile(h, 0, peak + 1, 0.005), highest = quantile(h, peak, BINS, 1);
    const int top = peak + 1 < BINS ? quantile(h, peak + 1, highest + 1, 0.995) : peak;
    const int bottom = peak > 0 ? quantile(h, 0, peak, 0.005) : 0;

    // A peak well inside a range with both signs is the zero of a signed field.
    const bool signed_field = edge(h, bottom) < 0 && edge(h, top) > 0 &&
                              fabs(edge(h, peak)) < 0.2 * (top - bottom) * h->width &&
                              peak - bottom > (top - peak) / 4;
    if (signed_field) {
        add_stops(to, below, OPR_COUNT(below), edge(h, bottom), edge(h, peak));
        add_stops(to, above, OPR_COUNT(above), edge(h, peak + 1), edge(h, top + 1));
    } else if (peak - lowest < top - peak) {
        add_stops(to, above, OPR_COUNT(above), edge(h, peak + 1), edge(h, top + 1));
    } else { // the commonest value is a bright one: it is the object
        add_stops(to, above, OPR_COUNT(above), edge(h, bottom + 1), edge(h, top + 1));
    }
}

static opr_status add_by_values(curves *to, opr_scan source, double min, double max, opr_error *err)
{
    histogram h;
    opr_tally tally = opr_tally_create(source);
    const opr_status status = measure(&tally, min, max, &h, err);
    opr_tally_release(&tally);
    OPR_TRY(status);
    if (is_ct(&h, min, max))
        add_stops(to, hounsfield, OPR_COUNT(hounsfield), 0, 1);
    else
        add_by_histogram(to, &h);
    return OPR_OK;
}

opr_status opr_transfer_create_automatic(const opr_volume *volume, int channel, int frame,
                                         opr_transfer **out, opr_error *err)
{
    opr_grid *grid = NULL;
    double min = 0, max = 0;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    opr_grid_data_range(grid, &min, &max);
    curves function = {0};
    opr_status status = OPR_OK;
    if (min < max)
        status = add_by_values(&function, (opr_scan){volume, channel, frame, .kept = grid}, min,
                               max, err);
    else
        add_stops(&function, uniform, OPR_COUNT(uniform), min, max);
    opr_grid_release(&grid);
    OPR_TRY(status);
    return opr_transfer_create(
        opr_transfer_params(.opacity = function.opacity, .opacity_count = function.count,
                            .color = function.color, .color_count = function.count,
                            .opacity_unit_mm = opr_volume_diagonal_mm(volume) / 300,
                            .lighting = min < max ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
                            .material = {0.35, 0.7, 0.15, 24}),
        out, err);
}
