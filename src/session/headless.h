// An OpenGL context that needs no display: EGL, with a pbuffer as its default framebuffer.
#ifndef SESSION_HEADLESS_H
#define SESSION_HEADLESS_H

#include "session/opengl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

typedef struct headless_context {
    EGLDisplay egl;
    EGLConfig config;
    EGLSurface surface;
    EGLContext context;
} headless_context;

typedef struct headless_request {
    int width, height;
    int gpu; // which CUDA device to try first, counting round
} headless_request;

// Makes the context current. It asks for a compatibility profile, which depth-to-color needs, and
// settles for 3.3 core. On failure there is nothing to close.
opr_status headless_open(headless_context *self, headless_request request, opr_error *err);

// Whether this process is a fork of one that had opened a context. The driver's threads are gone
// then, and a call that waited for them would hang.
bool headless_is_inherited(void);
opr_status headless_refuse_inherited(opr_error *err);

// Takes the first of `devices` that works, trying those that CUDA sees first, in its order.
opr_status headless_open_on_devices(headless_context *self, const EGLDeviceEXT *devices, int count,
                                    headless_request request, opr_error *err);

// Replaces the pbuffer, and makes the context current. A failure leaves the old one.
opr_status headless_resize(headless_context *self, int width, int height, opr_error *err);

// The EGL display stays initialized: it is one for the process, and others may be using it.
void headless_close(headless_context *self);

#endif
