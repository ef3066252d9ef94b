// An OpenGL context with a default framebuffer: a GLFW window, or an EGL pbuffer.
#ifndef APP_DISPLAY_H
#define APP_DISPLAY_H

#include <opalray/opalray.h>

#include <GL/glew.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

typedef struct display {
    GLFWwindow *window;
    EGLDisplay egl;
    EGLSurface surface;
    EGLContext context;
} display;

typedef struct display_request {
    int width, height;
    int gpu;               // without a window: which CUDA device to try first, counting round
    bool scale_to_monitor; // a window's size is then in the desktop's units, not pixels
} display_request;

// These make the context current and load OpenGL. They ask for a compatibility profile, which
// depth-to-color needs, and settle for 3.3 core. On failure there is nothing to close.
//
// Opening a window fails with OPR_ERR_UNSUPPORTED where there is no display to open it on.
opr_status display_open_window(display *self, display_request request, opr_error *err);
opr_status display_open_headless(display *self, display_request request, opr_error *err);
void display_close(display *self);

// Takes the first of `devices` that works, trying those with CUDA before the others.
opr_status display_open_on_devices(display *self, const EGLDeviceEXT *devices, int count,
                                   display_request request, opr_error *err);

#endif
