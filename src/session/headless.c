#include "session/headless.h"

#include "base/common.h"

#include <stdatomic.h>
#include <unistd.h>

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

// CUDA's number for an NVIDIA GPU, or -1 if CUDA_VISIBLE_DEVICES hides it.
static int cuda_ordinal_of(EGLDeviceEXT device)
{
    const PFNEGLQUERYDEVICEATTRIBEXTPROC query =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLAttrib ordinal = -1;
    return query && query(device, EGL_CUDA_DEVICE_NV, &ordinal) ? (int)ordinal : -1;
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
    EGLDeviceEXT by_ordinal[MAX_DEVICES] = {0}, hidden = NULL;
    int gpus = 0;
    for (int i = 0; i < count; i++) {
        if (!has_cuda(devices[i]))
            continue;
        const int ordinal = cuda_ordinal_of(devices[i]);
        if (ordinal >= 0 && ordinal < MAX_DEVICES) {
            by_ordinal[ordinal] = devices[i];
            gpus = ordinal < gpus ? gpus : ordinal + 1;
        } else if (!hidden) {
            hidden = devices[i];
        }
    }
    for (int i = 0; i < gpus; i++) {
        EGLDeviceEXT device = by_ordinal[(request.gpu + i) % gpus];
        if (device && try_platform(self, EGL_PLATFORM_DEVICE_EXT, device, request, &why))
            return OPR_OK;
    }
    for (int i = 0; i < count; i++)
        if (!has_cuda(devices[i]) &&
            try_platform(self, EGL_PLATFORM_DEVICE_EXT, devices[i], request, &why))
            return OPR_OK;
    // A hidden GPU may be another job's, so it serves only where nothing else can draw.
    if (try_platform(self, EGL_PLATFORM_SURFACELESS_MESA, NULL, request, &why) ||
        (hidden && try_platform(self, EGL_PLATFORM_DEVICE_EXT, hidden, request, &why)))
        return OPR_OK;
    return OPR_FAIL(err, why.status, "%s", why.message);
}

static _Atomic pid_t started_in; // the process that first opened a context

bool headless_is_inherited(void)
{
    const pid_t first = atomic_load(&started_in);
    return first && first != getpid();
}

opr_status headless_refuse_inherited(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "OpenGL does not work in a process that was forked after it had started; fork "
                    "earlier, spawn a new program, or draw with opr_render() on the CPU");
}

opr_status headless_open(headless_context *self, headless_request request, opr_error *err)
{
    *self = (headless_context){0};
    if (headless_is_inherited())
        return headless_refuse_inherited(err);
    atomic_store(&started_in, getpid());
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
