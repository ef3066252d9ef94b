// An export from the window. A session draws a copy of the document on another thread, in the
// context of a hidden window. The copy shares what is loaded, so no file is read again, and editing
// can go on.
#ifndef VIEWER_FILES_EXPORT_JOB_H
#define VIEWER_FILES_EXPORT_JOB_H

#include "viewer/state/editor.h"
#include "viewer/system/display.h"
#include "viewer/system/loader.h"

#include <opalray/session.h>

#include <limits.h>

typedef struct export_job {
    opr_session_params drawing; // how the session is made

    // As chosen in the panel.
    int size[2]; // 0 for the window's
    bool transparent;
    int first_frame, frame_count; // as in opr_export_params

    // While `running` is busy, its thread has these.
    loader running;
    document *copy;
    camera eye;
    GLFWwindow *context;
    opr_export_params params;
    char output[PATH_MAX];
    atomic_bool is_cancelled;
    atomic_int done, count; // of a movie's frames
    int done_shown;
} export_job;

// Which frames a movie would have.
opr_export_params export_job_params(const export_job *self, bool is_movie);

// `window_size` is in pixels.
void export_job_start(export_job *self, editor *edit, const int window_size[2], const char *path,
                      bool is_movie);
void export_job_cancel(export_job *self);

// Waits at most that long, and reports the end if it has come.
void export_job_advance(export_job *self, feedback *out, double wait_ms);

#endif
