// What it costs to show a simulation's next step: a cube of floats that changes in place.
#ifndef BENCH_MEASURE_UPDATES_H
#define BENCH_MEASURE_UPDATES_H

#include "bench/measure.h"

// Wall times from the call that announces the change until a picture of one pixel is finished.
typedef struct update_result {
    double whole_ms;
    double region_ms; // of a cube with a sixteenth of the side
} update_result;

opr_status measure_updates(opr_renderer *renderer, int side, opr_memory memory,
                           update_result *result, opr_error *err);

#endif
