// An export from the window. `opalray render` makes it from a copy of the scene, as a child
// process: the window stays free, and the pixels are those of the command.
#ifndef APP_VIEWER_EXPORT_JOB_H
#define APP_VIEWER_EXPORT_JOB_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct viewer viewer;

typedef struct export_job {
    int size[2]; // 0 for the window's
    bool transparent;

    pid_t child; // 0 if none runs
    int messages;
    char output[PATH_MAX], scene[PATH_MAX];
    char line[1100], last_words[1100];
    size_t line_length;
    int done, count; // of a movie's frames
} export_job;

void export_job_size(const viewer *self, int size[2]);
void export_job_start(viewer *self, const char *path, bool is_movie);
void export_job_cancel(const export_job *self);

// Takes in what the child has said, and reports its end. `wait` waits for that, or for a
// signal.
void export_job_advance(viewer *self, bool wait);

#endif
