#include "app/display.h"

#include "base/common.h"

#include <stdlib.h>

enum { MAX_DEVICES = 32 };

static opr_status load_opengl(opr_error *err)
{
    // Under EGL, GLEW loads everything and then complains that there is no GLX.
    const GLenum result = glewInit();
    if (result != GLEW_OK && result != GLEW_ERROR_NO_GLX_DISPLAY)
        return OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL could not be loaded: %s",
                        (const char *)glewGetErrorString(result));
    if (!GLEW_VERSION_3_3)
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "the driver offers OpenGL %s, and 3.3 is needed; update it",
                        (const char *)glGetString(GL_VERSION));
    return OPR_OK;
}

static opr_status finish_opening(display *self, opr_status status, opr_error *err)
{
    if (status == OPR_OK)
        status = load_opengl(err);
    if (status != OPR_OK)
        display_close(self);
    return status;
}

static const char *glfw_reason(void)
{
    const char *reason = NULL;
    glfwGetError(&reason);
    return reason ? reason : "no reason was given";
}

opr_status display_open_window(display *self, display_request request, opr_error *err)
{
    *self = (display){0};
    if (!glfwInit())
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "there is no display (%s)", glfw_reason());
    static const int profiles[] = {GLFW_OPENGL_COMPAT_PROFILE, GLFW_OPENGL_CORE_PROFILE};
    for (size_t i = 0; i < OPR_COUNT(profiles) && !self->window; i++) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, profiles[i]);
        glfwWindowHint(GLFW_SCALE_TO_MONITOR, request.scale_to_monitor);
        glfwWindowHintString(GLFW_X11_CLASS_NAME, "Opalray");
        self->window = glfwCreateWindow(request.width, request.height, "Opalray", NULL, NULL);
    }
    if (!self->window) {
        opr_fail(err, OPR_ERR_DEVICE,
                 "no OpenGL 3.3 window could be opened (%s); update the graphics driver, or use "
                 "`opalray render`",
                 glfw_reason());
        glfwTerminate();
        return OPR_ERR_DEVICE;
    }
    glfwMakeContextCurrent(self->window);
    return finish_opening(self, OPR_OK, err);
}

static EGLContext create_context(EGLDisplay egl, EGLConfig config, EGLint profile)
{
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 3,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 profile,
                                 EGL_NONE};
    return eglCreateContext(egl, config, EGL_NO_CONTEXT, attributes);
}

// EGL lists deeper colour first, and the picture must be 8 bits a channel everywhere.
static EGLConfig choose_config(EGLDisplay egl)
{
    // clang-format off
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
        EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
    // clang-format on
    EGLConfig configs[256];
    EGLint count = 0;
    eglChooseConfig(egl, wanted, configs, OPR_COUNT(configs), &count);
    for (EGLint i = 0; i < count; i++) {
        EGLint red = 0;
        if (eglGetConfigAttrib(egl, configs[i], EGL_RED_SIZE, &red) && red == 8)
            return configs[i];
    }
    return NULL;
}

static opr_status start_egl(display *self, EGLDisplay egl, display_request request, opr_error *err)
{
    *self = (display){0};
    if (!egl || !eglInitialize(egl, NULL, NULL))
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "EGL finds no driver to draw with; install libegl-mesa0 and "
                        "libgl1-mesa-dri, or the GPU's own OpenGL driver");
    self->egl = egl;
    EGLConfig config = choose_config(egl);
    if (config && eglBindAPI(EGL_OPENGL_API)) {
        self->context = create_context(egl, config, EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
        if (!self->context)
            self->context = create_context(egl, config, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
    }
    if (!self->context)
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "EGL offers no OpenGL 3.3 context; update the graphics driver");
    const EGLint size[] = {EGL_WIDTH, request.width, EGL_HEIGHT, request.height, EGL_NONE};
    self->surface = eglCreatePbufferSurface(egl, config, size);
    if (!self->surface || !eglMakeCurrent(egl, self->surface, self->surface, self->context))
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "the driver cannot make a %dx%d picture; choose a smaller --size",
                        request.width, request.height);
    return OPR_OK;
}

static bool has_cuda(EGLDeviceEXT device)
{
    const PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    return extensions && strstr(extensions, "EGL_NV_device_cuda");
}

// Only a size that is too large is worth reporting above the last failure.
static bool try_platform(display *self, EGLenum platform, void *native, display_request request,
                         opr_error *kept)
{
    opr_error why;
    EGLDisplay egl = eglGetPlatformDisplay(platform, native, NULL);
    if (finish_opening(self, start_egl(self, egl, request, &why), &why) == OPR_OK)
        return true;
    if (kept->status != OPR_ERR_MEMORY)
        *kept = why;
    return false;
}

opr_status display_open_on_devices(display *self, const EGLDeviceEXT *devices, int count,
                                   display_request request, opr_error *err)
{
    opr_error why = {0};
    EGLDeviceEXT order[MAX_DEVICES];
    int gpus = 0;
    for (int i = 0; i < count && i < MAX_DEVICES; i++)
        if (has_cuda(devices[i]))
            order[gpus++] = devices[i];
    for (int i = 0; i < gpus; i++)
        if (try_platform(self, EGL_PLATFORM_DEVICE_EXT, order[(request.gpu + i) % gpus], request,
                         &why))
            return OPR_OK;
    for (int i = 0; i < count; i++)
        if (!has_cuda(devices[i]) &&
            try_platform(self, EGL_PLATFORM_DEVICE_EXT, devices[i], request, &why))
            return OPR_OK;
    if (try_platform(self, EGL_PLATFORM_SURFACELESS_MESA, NULL, request, &why))
        return OPR_OK;
    return OPR_FAIL(err, why.status, "%s", why.message);
}

opr_status display_open_headless(display *self, display_request request, opr_error *err)
{
    setenv("EGL_LOG_LEVEL", "fatal", 0); // Mesa warns about every device that it passes over
    const PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query || !query(MAX_DEVICES, devices, &count))
        count = 0;
    return display_open_on_devices(self, devices, count, request, err);
}

void display_close(display *self)
{
    if (self->window)
        glfwTerminate();
    if (self->egl) {
        eglMakeCurrent(self->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        if (self->context)
            eglDestroyContext(self->egl, self->context);
        if (self->surface)
            eglDestroySurface(self->egl, self->surface);
        eglTerminate(self->egl);
    }
    *self = (display){0};
}
