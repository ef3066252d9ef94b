// An OpenGL context for the program itself: a GLFW window, or a pbuffer where there is none.
#ifndef VIEWER_SYSTEM_DISPLAY_H
#define VIEWER_SYSTEM_DISPLAY_H

#include "session/headless.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

typedef struct display {
    GLFWwindow *window;
    headless_context headless;
} display;

typedef struct display_request {
    int width, height;
    bool scale_to_monitor; // a window's size is then in the desktop's units, not pixels
} display_request;

// These make the context current. On failure there is nothing to close.
// Opening a window fails with OPR_ERR_UNSUPPORTED where there is no display to open it on.
opr_status display_open_window(display *self, display_request request, opr_error *err);
opr_status display_open_headless(display *self, display_request request, opr_error *err);
void display_close(display *self);

// While a window is open: an invisible one, for its context. NULL on failure.
GLFWwindow *display_create_hidden_window(void);

#endif
