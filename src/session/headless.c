#include "session/headless.h"

#include "base/common.h"

enum { MAX_DEVICES = 32 };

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

opr_status headless_resize(headless_context *self, int width, int height, opr_error *err)
{
    const EGLint size[] = {EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    EGLSurface made = eglCreatePbufferSurface(self->egl, self->config, size);
    const bool works = made && eglMakeCurrent(self->egl, made, made, self->context);
    EGLSurface unused = works ? self->surface : made;
    if (unused)
        eglDestroySurface(self->egl, unused);
    if (!works)
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "the driver cannot make a %dx%d picture; choose a smaller `size`", width,
                        height);
    self->surface = made;
    return OPR_OK;
}

static opr_status start_egl(headless_context *self, EGLDisplay egl, headless_request request,
                            opr_error *err)
{
    *self = (headless_context){0};
    if (!egl || !eglInitialize(egl, NULL, NULL))
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "EGL finds no driver to draw with; install libegl-mesa0 and "
                        "libgl1-mesa-dri, or the GPU's own OpenGL driver");
    self->egl = egl;
    EGLConfig config = self->config = choose_config(egl);
    if (config && eglBindAPI(EGL_OPENGL_API)) {
        self->context = create_context(egl, config, EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
        if (!self->context)
            self->context = create_context(egl, config, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
    }
    if (!self->context)
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "EGL offers no OpenGL 3.3 context; update the graphics driver");
    return headless_resize(self, request.width, request.height, err);
}

static bool has_cuda(EGLDeviceEXT device)
{
    const PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    return extensions && strstr(extensions, "EGL_NV_device_cuda");
}

// Only a size that is too large is worth reporting above the last failure.
static bool try_platform(headless_context *self, EGLenum platform, void *native,
                         headless_request request, opr_error *kept)
{
    opr_error why;
    EGLDisplay egl = eglGetPlatformDisplay(platform, native, NULL);
    if (start_egl(self, egl, request, &why) == OPR_OK)
        return true;
    headless_close(self);
    if (kept->status != OPR_ERR_MEMORY)
        *kept = why;
    return false;
}

opr_status headless_open_on_devices(headless_context *self, const EGLDeviceEXT *devices, int count,
                                    headless_request request, opr_error *err)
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

opr_status headless_open(headless_context *self, headless_request request, opr_error *err)
{
    const PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query || !query(MAX_DEVICES, devices, &count))
        count = 0;
    return headless_open_on_devices(self, devices, count, request, err);
}

void headless_close(headless_context *self)
{
    if (self->egl) {
        if (eglGetCurrentContext() == self->context)
            eglMakeCurrent(self->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        if (self->context)
            eglDestroyContext(self->egl, self->context);
        if (self->surface)
            eglDestroySurface(self->egl, self->surface);
    }
    *self = (headless_context){0};
}
