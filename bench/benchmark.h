// One run of the benchmark, and its report.
#ifndef BENCH_BENCHMARK_H
#define BENCH_BENCHMARK_H

#include "cli/command_line.h"
#include "document/json.h"

typedef struct benchmark {
    const run_settings *given;
    const document *doc;
    int file_count; // its volumes that were named
    int width, height;
    opr_renderer *renderer;
    bool on_cuda;
    json_t *report;
} benchmark;

static inline void append(const benchmark *self, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(self->report, list), item);
}

// Adds the scenes, the wider suite, the features and growth to the report.
opr_status measure_suites(const benchmark *self, opr_error *err);

#endif
