// opalray bench: the benchmark is a program of its own, which lies beside this one.
#ifndef CLI_BENCH_H
#define CLI_BENCH_H

#include "cli/command_line.h"

// Becomes that program, with the same arguments less the command. Returns only on failure.
int run_bench(const command_line *given, char **argv);

#endif
