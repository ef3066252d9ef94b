// A sample of a volume's values, small enough to sort, from one frame or from several.
#ifndef OPR_CORE_PERCENTILES_H
#define OPR_CORE_PERCENTILES_H

#include "core/scan.h"

typedef struct opr_values {
    double *at; // rising
    size_t count;
    double min, max; // of all voxels of those frames
} opr_values;

// Which frames stand for `frame`: itself, or for OPR_ALL_FRAMES as many as are cheap to read, with
// the first and the last among them. Returns how many.
enum { OPR_MOST_FITTED_FRAMES = 8 };
int opr_frames_to_fit(const opr_volume *volume, int frame, int frames[OPR_MOST_FITTED_FRAMES]);

// Of single voxels, or with `means` of lines along each axis. Free `at` even on failure.
opr_status opr_values_collect(const opr_volume *volume, int channel, int frame, bool means,
                              opr_values *out, opr_error *err);

void opr_values_sort(opr_values *self);

static inline double opr_percentile(opr_values sorted, double share)
{
    return sorted.at[(size_t)(share * (double)(sorted.count - 1) + 0.5)];
}

#endif
