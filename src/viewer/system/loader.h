// Runs a load or an export on another thread, so that the window keeps running.
#ifndef VIEWER_SYSTEM_LOADER_H
#define VIEWER_SYSTEM_LOADER_H

#include <opalray/io.h>

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_LOADER_NOTES = 8 };

// The log and the progress are for the job to report to, from its thread.
typedef opr_status loader_job(void *user, opr_log log, opr_progress progress, opr_error *err);

typedef struct loader {
    bool busy; // from loader_start() to loader_finish()
    bool joined;
    pthread_t thread;
    atomic_int percent;
    atomic_bool cancelled, done;

    // These are the thread's until it is done.
    loader_job *job;
    void *user;
    opr_error result;
    opr_error notes[MAX_LOADER_NOTES];
    int note_count;
} loader;

void loader_start(loader *self, loader_job *job, void *user);

// Returns whether the job has ended within that time.
bool loader_wait(loader *self, double ms);

// Waits for the job, passes on its notes, and gives its result. That is OPR_ERR_CANCELLED if
// `cancelled` was set, even too late to stop the job.
opr_status loader_finish(loader *self, const opr_log *log, opr_error *err);

#endif
