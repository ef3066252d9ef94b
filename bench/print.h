// The benchmark's report, as tables.
#ifndef BENCH_PRINT_H
#define BENCH_PRINT_H

#include <jansson.h>

void print_report(const json_t *report);

#endif
