// What each feature costs on a scene, at the default settings.
#ifndef BENCH_MEASURE_FEATURES_H
#define BENCH_MEASURE_FEATURES_H

#include "bench/measure.h"

typedef enum bench_feature {
    FEATURE_PHONG,
    FEATURE_SHADOWS, // with the light found anew in every frame, as while orbiting
    FEATURE_CLIPPED, // lit, with a plane through the middle
    FEATURE_FOUR_CHANNELS,
    FEATURE_MIP,
    FEATURE_ISO,
    FEATURE_CUBIC,
    FEATURE_LABELS,
    FEATURE_SECOND, // another volume alone: the scan's mirror image, on a grid of its own
    FEATURE_SECOND_MIP,
    FEATURE_TWO_VOLUMES, // the scan with the one or the other
    FEATURE_WITH_MIP,
    FEATURE_COUNT,
} bench_feature;

// The keys of their times in the report.
extern const char *const bench_feature_keys[FEATURE_COUNT];

// Gives the mean over the views. The job's function is the scene's, lit.
opr_status measure_feature(const bench_case *job, bench_feature feature, double *ms,
                           opr_error *err);

// From a new function with shadows until all that depends on it is rebuilt.
opr_status measure_shadow_edit(const bench_case *job, double *ms, opr_error *err);

#endif
