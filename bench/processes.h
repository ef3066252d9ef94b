// Times work in fresh processes, on a temporary raw int16 file that lies in the page cache.
//
// The processes are forked, so do this before anything has used CUDA or OpenGL: neither survives a
// fork.
#ifndef BENCH_PROCESSES_H
#define BENCH_PROCESSES_H

#include "cli/startup.h"

#include <limits.h>
#include <stdio.h>

typedef struct process_job {
    opr_backend backend;
    int side; // of the file's cube of voxels
    int width, height;
    FILE *file;
    char path[32];
    char folder[PATH_MAX]; // a child's working directory, if any
} process_job;

// Writes the file, given the first four fields. Release the job even on failure.
opr_status process_job_create(process_job *self, opr_error *err);

// Gives the children an empty folder to work in, which is removed with the job.
opr_status process_job_add_folder(process_job *self, opr_error *err);
void process_job_release(process_job *self);

// A child releases nothing, because its time ends before tear-down.
typedef opr_status child_fn(const process_job *job, opr_error *err);

enum { MOST_CHILDREN = 3 };

// Starts `count` children at once, and gives the time until the last has finished.
opr_status time_children(child_fn *run, const process_job *job, int count, double *ms,
                         opr_error *err);

// For a child: leaves what it has done so far out of its time, and has the rest divided among
// that many frames.
void child_restart_clock(int frames);

// For a child: loads the file as the program does, with more options than the job gives.
opr_status child_load(const process_job *job, command kind, const char *more, command_line *given,
                      startup *start, opr_error *err);

opr_status fail_system(const char *action, opr_error *err);

#endif
