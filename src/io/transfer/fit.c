#include "io/transfer/fit.h"

#include <math.h>

enum { BINS = 4096 };

opr_status opr_fit_check(const opr_volume *volume, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this transfer function is fitted to a volume, but the volume is NULL; "
                        "open one first and pass it");
    return OPR_OK;
}

// Lowers the top of one frame's range to below its brightest few values.
static opr_status trim(const opr_volume *volume, int channel, int frame, opr_statistics *stats,
                       opr_error *err)
{
    uint64_t counts[BINS];
    OPR_TRY(
        opr_volume_histogram(volume, channel, frame, stats->min, stats->max, counts, BINS, err));
    int top = BINS - 1;
    uint64_t spare = (stats->finite_count - counts[0]) / 500;
    while (top > 0 && counts[top] <= spare)
        spare -= counts[top--];
    stats->max = opr_span_at((opr_span){stats->min, stats->max}, (top + 1.0) / BINS);
    return OPR_OK;
}

static opr_status measure(const opr_volume *volume, int channel, bool trims, opr_span *out,
                          opr_error *err)
{
    OPR_TRY(opr_fit_check(volume, err));
    const int last = opr_volume_header(volume)->frames - 1, count = last < 2 ? last + 1 : 3;
    for (int i = 0; i < count; i++) {
        const int frame = i ? last * i / (count - 1) : 0;
        opr_statistics stats = {.struct_size = sizeof stats};
        OPR_TRY(opr_volume_statistics(volume, channel, frame, &stats, err));
        if (trims && stats.min < stats.max)
            OPR_TRY(trim(volume, channel, frame, &stats, err));
        *out = i ? (opr_span){fmin(out->low, stats.min), fmax(out->high, stats.max)}
                 : (opr_span){stats.min, stats.max};
    }
    if (out->high == out->low)
        out->high += fmax(1, fabs(out->low) * 1e-9);
    return OPR_OK;
}

opr_status opr_fit_range(const opr_volume *volume, int channel, opr_span *out, opr_error *err)
{
    return measure(volume, channel, false, out, err);
}

opr_status opr_fit_window(const opr_volume *volume, int channel, opr_span *out, opr_error *err)
{
    return measure(volume, channel, true, out, err);
}

double opr_fit_cell_mm(const opr_volume *volume)
{
    const opr_volume_params *header = opr_volume_header(volume);
    double diagonal = 0, cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double count = fmax(1, (double)header->size[axis] - 1);
        diagonal = hypot(diagonal, count * header->spacing_mm[axis]);
        cells *= count;
    }
    return diagonal / cbrt(cells);
}
