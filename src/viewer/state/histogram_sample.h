// A sample of a channel's values, for its histogram.
#ifndef VIEWER_STATE_HISTOGRAM_SAMPLE_H
#define VIEWER_STATE_HISTOGRAM_SAMPLE_H

#include "document/volume.h"

enum { HISTOGRAM_VALUES = 1 << 15 };

typedef struct histogram_sample {
    unsigned volume_id;       // 0 until it is taken
    const opr_volume *volume; // only to tell whether it has been read again
    int channel, frame;
    int count;
    double values[HISTOGRAM_VALUES]; // the finite ones, rising
} histogram_sample;

// Takes it unless it has been. One of another time point will do if `any_frame` says so.
void histogram_sample_update(histogram_sample *self, const document_volume *item, int place,
                             bool any_frame);

// How many values lie below this one.
int histogram_sample_rank(const histogram_sample *self, double value);

// All but a share at each end. It rises, whatever the values.
void histogram_sample_range(const histogram_sample *self, double share, double range[2]);

#endif
