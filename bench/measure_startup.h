// How long the program takes to its first picture, beside what no program could avoid.
#ifndef BENCH_MEASURE_STARTUP_H
#define BENCH_MEASURE_STARTUP_H

#include <opalray/opalray.h>

typedef struct startup_result {
    // Reading the file with read(), then creating a headless OpenGL context, then a CUDA one.
    double baseline_ms;
    // From the command line to a finished frame, with the automatic transfer function.
    double ms;
} startup_result;

// Times fresh processes on a temporary raw int16 file of `side` cubed voxels, which lies in the
// page cache. Each figure is the median of three runs, and leaves out linking and tear-down. With
// OPR_BACKEND_AUTO, both use CUDA if it works.
//
// The processes are forked, so call this before anything has used CUDA or OpenGL: neither
// survives a fork.
opr_status measure_startup(opr_backend backend, int side, int width, int height,
                           startup_result *out, opr_error *err);

#endif
