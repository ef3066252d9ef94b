#include "io/transfer/fit.h"

#include <math.h>

enum { BINS = 4096 };

static opr_status measure(const opr_volume *volume, int channel, opr_statistics *stats,
                          opr_span *range, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this transfer function is fitted to a volume, but the volume is NULL; "
                        "open one first and pass it");
    *stats = (opr_statistics){.struct_size = sizeof *stats};
    OPR_TRY(opr_volume_statistics(volume, channel, 0, stats, err));
    *range = (opr_span){stats->min, stats->max};
    if (stats->max == stats->min)
        range->high += fmax(1, fabs(stats->min) * 1e-9);
    return OPR_OK;
}

opr_status opr_fit_range(const opr_volume *volume, int channel, opr_span *out, opr_error *err)
{
    opr_statistics stats;
    return measure(volume, channel, &stats, out, err);
}

opr_status opr_fit_window(const opr_volume *volume, int channel, opr_span *out, opr_error *err)
{
    opr_statistics stats;
    OPR_TRY(measure(volume, channel, &stats, out, err));
    if (stats.max == stats.min)
        return OPR_OK;
    uint64_t counts[BINS];
    OPR_TRY(opr_volume_histogram(volume, channel, 0, stats.min, stats.max, counts, BINS, err));
    int top = BINS - 1;
    uint64_t spare = (stats.finite_count - counts[0]) / 500;
    while (top > 0 && counts[top] <= spare)
        spare -= counts[top--];
    out->high = opr_span_at(*out, (top + 1.0) / BINS);
    return OPR_OK;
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
