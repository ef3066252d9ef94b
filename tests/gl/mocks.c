#include "mocks.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <string.h>

faults inject;

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define MOCK(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

MOCK(const GLubyte *, glGetString, GLenum name)
{
    return name == GL_VERSION && inject.gl_version ? (const GLubyte *)inject.gl_version
                                                   : __real_glGetString(name);
}

MOCK(void, glCopyTexSubImage2D, GLenum target, GLint level, GLint left, GLint bottom, GLint x,
     GLint y, GLsizei width, GLsizei height)
{
    if (!inject.copies_do_nothing)
        __real_glCopyTexSubImage2D(target, level, left, bottom, x, y, width, height);
}

MOCK(void *, glMapBufferRange, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access)
{
    return inject.map_error ? NULL : __real_glMapBufferRange(target, offset, length, access);
}

// A mock device is a pointer to its ordinal.
static EGLBoolean list_devices(EGLint most, EGLDeviceEXT *devices, EGLint *count)
{
    for (*count = 0; *count < 3; ++*count)
        devices[*count] = (void *)(uintptr_t)&inject.egl_ordinals[*count];
    return EGL_TRUE;
}

static const char *describe_device(EGLDeviceEXT device, EGLint name)
{
    return "EGL_NV_device_cuda";
}

static EGLBoolean find_ordinal(EGLDeviceEXT device, EGLint name, EGLAttrib *value)
{
    *value = *(const int *)device;
    return name == EGL_CUDA_DEVICE_NV && *value >= 0;
}

typedef void (*procedure)(void);

MOCK(procedure, eglGetProcAddress, const char *name)
{
    if (!inject.egl_ordinals)
        return __real_eglGetProcAddress(name);
    return !strcmp(name, "eglQueryDevicesEXT")        ? (procedure)list_devices
           : !strcmp(name, "eglQueryDeviceStringEXT") ? (procedure)describe_device
                                                      : (procedure)find_ordinal;
}

MOCK(EGLDisplay, eglGetPlatformDisplay, EGLenum platform, void *native, const EGLAttrib *attributes)
{
    if (!inject.egl_ordinals)
        return __real_eglGetPlatformDisplay(platform, native, attributes);
    inject.egl_tried[strlen(inject.egl_tried)] =
        native ? '0' + ((const int *)native - inject.egl_ordinals) : 'm';
    return EGL_NO_DISPLAY;
}

#if OPR_HAVE_CUDA
#include <cuda_gl_interop.h>

static int real_ordinal(int device)
{
    return inject.twin_is_current ? 0 : device - inject.old_gpu_first;
}

// Real failures stay pending until someone collects them, so these do too.
static cudaError_t fail_with(int code)
{
    cudaFree(&inject);
    return (cudaError_t)code;
}

MOCK(cudaError_t, cudaGraphicsGLRegisterBuffer, struct cudaGraphicsResource **resource,
     GLuint buffer, unsigned flags)
{
    return inject.register_error ? fail_with(inject.register_error)
                                 : __real_cudaGraphicsGLRegisterBuffer(resource, buffer, flags);
}

MOCK(cudaError_t, cudaGraphicsMapResources, int count, cudaGraphicsResource_t *resources,
     cudaStream_t stream)
{
    return inject.map_error ? fail_with(inject.map_error)
                            : __real_cudaGraphicsMapResources(count, resources, stream);
}

MOCK(cudaError_t, cudaGLGetDevices, unsigned *count, int *devices, unsigned size,
     enum cudaGLDeviceList which)
{
    return inject.find_device_error ? fail_with(inject.find_device_error)
                                    : __real_cudaGLGetDevices(count, devices, size, which);
}

MOCK(cudaError_t, cudaMemGetInfo, size_t *free_bytes, size_t *total_bytes)
{
    const cudaError_t result = __real_cudaMemGetInfo(free_bytes, total_bytes);
    *free_bytes = inject.little_memory ? 1000 : *free_bytes;
    return result;
}

MOCK(cudaError_t, cudaGetDeviceCount, int *count)
{
    const cudaError_t result = __real_cudaGetDeviceCount(count);
    *count = inject.old_gpu_first || inject.twin_is_current ? 2 : *count;
    return result;
}

MOCK(cudaError_t, cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device)
{
    const cudaError_t result =
        __real_cudaDeviceGetAttribute(value, attribute, real_ordinal(device));
    if (attribute == cudaDevAttrKernelExecTimeout || attribute == cudaDevAttrMultiProcessorCount)
        *value = inject.has_watchdog ? 1 : *value;
    return result;
}

MOCK(cudaError_t, cudaGetDevice, int *device)
{
    const cudaError_t result = __real_cudaGetDevice(device);
    *device += inject.twin_is_current;
    return result;
}

MOCK(cudaError_t, cudaPointerGetAttributes, struct cudaPointerAttributes *attributes,
     const void *pointer)
{
    const cudaError_t result = __real_cudaPointerGetAttributes(attributes, pointer);
    attributes->device += inject.pointers_elsewhere;
    return result;
}

MOCK(cudaError_t, cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block, void **arguments,
     size_t shared_bytes, cudaStream_t stream)
{
    inject.launches++;
    return __real_cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

MOCK(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel,
     void **arguments)
{
    inject.launches++;
    return __real_cudaLaunchKernelExC(config, kernel, arguments);
}

MOCK(cudaError_t, cudaSetDevice, int device)
{
    return __real_cudaSetDevice(real_ordinal(device));
}

// CUDA 12 renames this one with a macro, which must be expanded before it is pasted.
#define MOCK_RENAMED(...) MOCK(__VA_ARGS__)
#define REAL(name) __real_##name
#define REAL_RENAMED(name) REAL(name)

MOCK_RENAMED(cudaError_t, cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device)
{
    const cudaError_t result = REAL_RENAMED(cudaGetDeviceProperties)(
        properties, inject.old_gpu_first || inject.twin_is_current ? 0 : device);
    if (inject.old_gpu_first && device == 0)
        properties->major = 6;
    return result;
}
#endif
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
