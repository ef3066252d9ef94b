// Loads a volume on another thread, so that the window keeps running.
#ifndef APP_LOADER_H
#define APP_LOADER_H

#include "app/settings.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_LOADER_NOTES = 8 };

// It must outlive the volumes that it has loaded, which go on reporting progress to it.
typedef struct loader {
    bool busy;
    pthread_t thread;
    atomic_int percent;
    atomic_bool cancelled, done;

    // These are the thread's until it is done.
    volume_settings file;
    opr_volume *volume;
    opr_error result;
    opr_error notes[MAX_LOADER_NOTES];
    int note_count;
} loader;

// `path` must last until loader_finish().
opr_status loader_start(loader *self, const char *path, opr_error *err);

// Waits for the thread, passes on its notes, and hands over the volume with its voxels read.
opr_status loader_finish(loader *self, const opr_log *log, opr_volume **out, opr_error *err);

// Abandons a load, if there is one.
void loader_release(loader *self);

#endif
