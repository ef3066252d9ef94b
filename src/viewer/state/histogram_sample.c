#include "viewer/state/histogram_sample.h"

#include "base/vector.h"

#include <stdlib.h>

enum { BATCH = 256 };

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// A low-discrepancy sequence: multiples of these strides fill the volume evenly, and do not alias
// with any regular pattern in it.
static void place_point(const opr_volume_params *header, int number, double point[3])
{
    static const double strides[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    const double *m = header->index_to_lps;
    advance(m + 12, m, 0, point);
    for (int axis = 0; axis < 3; axis++) {
        const double turns = 0.5 + strides[axis] * number;
        advance(point, m + 4 * axis, floor((turns - floor(turns)) * (double)header->size[axis]),
                point);
    }
}

void histogram_sample_update(histogram_sample *self, const document_volume *item, int place,
                             bool any_frame)
{
    if (self->volume_id == item->id && self->volume == item->volume &&
        self->channel == item->channels.numbers[place] && (any_frame || self->frame == item->frame))
        return;
    self->volume_id = item->id;
    self->volume = item->volume;
    self->channel = item->channels.numbers[place];
    self->frame = item->frame;
    self->count = 0;
    for (int first = 0; first < HISTOGRAM_VALUES; first += BATCH) {
        double points[BATCH][3], values[BATCH];
        for (int i = 0; i < BATCH; i++)
            place_point(opr_volume_header(item->volume), first + i, points[i]);
        // Drawing will meet the same failure, and report it.
        if (opr_volume_sample(item->volume, self->channel, self->frame, OPR_SAMPLING_NEAREST,
                              *points, BATCH, values, NULL) != OPR_OK)
            break;
        for (int i = 0; i < BATCH; i++)
            if (isfinite(values[i]))
                self->values[self->count++] = values[i];
    }
    qsort(self->values, (size_t)self->count, sizeof *self->values, by_value);
}

int histogram_sample_rank(const histogram_sample *self, double value)
{
    int low = 0, high = self->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (self->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void histogram_sample_range(const histogram_sample *self, double share, double range[2])
{
    int skipped = (int)(share * self->count);
    if (self->count && self->values[skipped] == self->values[self->count - 1 - skipped])
        skipped = 0;
    range[0] = self->count ? self->values[skipped] : 0;
    range[1] = self->count ? self->values[self->count - 1 - skipped] : 0;
    if (range[0] == range[1])
        range[0] -= fmax(fabs(range[0]), 1);
}
