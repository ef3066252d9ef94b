// Times the whole program in processes of its own: its first picture, movies, and several renders
// at once. Each figure has a baseline beside it.
#ifndef BENCH_MEASURE_PROGRAM_H
#define BENCH_MEASURE_PROGRAM_H

#include "bench/benchmark.h"

// Adds `startup` and `program` to the report, and says why where a figure is missing. Call it
// before anything has used CUDA or OpenGL.
void measure_program(const benchmark *self);

#endif
