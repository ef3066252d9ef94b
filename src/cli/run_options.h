// The options about one run of the program, which are no part of a document; and all options
// together, in the order of the help.
#ifndef CLI_RUN_OPTIONS_H
#define CLI_RUN_OPTIONS_H

#include "document/options.h"

#include <opalray/session.h>

enum { EXIT_USAGE = 2 };

typedef enum command {
    COMMAND_WINDOW,
    COMMAND_RENDER,
    COMMAND_INFO,
    COMMAND_CONVERT,
    COMMAND_BENCH,
    COMMAND_DOCTOR,
    COMMAND_COUNT,
} command;

extern const char *const command_names[COMMAND_COUNT];
extern const char *const command_usage[COMMAND_COUNT][2]; // its words, and what it does

typedef struct run_settings {
    command command;
    bool help, manual, completion, version, json, progress, still;
    const char *output, *stats, *scene, *saved_scene, *saved_transfer;
    const char *saved_mesh, *saved_transform, *saved_measurements;
    const char *store; // that `convert` writes
    int tile;
    int frames[2]; // the first and the last
    opr_backend backend;
    opr_integrator integrator;
    double budget_mib; // 0 for the default

    const char *scans;
    int bench_voxels;
    bool scenes_only;
} run_settings;

extern const run_settings default_run_settings;

// Among the run's and the document's. NULL past the last, or for an unknown name.
const option *program_option_at(size_t index);
const option *program_option_named(const char *name);

// The letter that stands for it, or 0.
char option_letter(const option *o);

#endif
