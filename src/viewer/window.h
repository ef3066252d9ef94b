// The interactive window. viewer.h lists its parts.
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "document/document.h"
#include "viewer/system/display.h"

#include <opalray/session.h>

// What the command line says about this run. The paths may be NULL.
typedef struct window_params {
    opr_session_params drawing; // its log is the terminal
    const char *screenshot_path, *stats_path;
    const char *scene_path, *transfer_path; // to write on closing
    int first_frame, frame_count;           // of a movie that is exported
    bool (*is_interrupted)(void *unused);
} window_params;

// Edits a loaded document until the user closes the window. It can be called once.
opr_status show_in_window(GLFWwindow *window, document *doc, const camera *eye,
                          const window_params *params, opr_error *err);

#endif
