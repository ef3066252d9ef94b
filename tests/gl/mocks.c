#include "mocks.h"

#include <GL/gl.h>
#include <stddef.h>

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

#if OPR_HAVE_CUDA
#include <cuda_gl_interop.h>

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
    *count = inject.old_gpu_first ? 2 : *count;
    return result;
}

MOCK(cudaError_t, cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device)
{
    return __real_cudaDeviceGetAttribute(value, attribute, device - inject.old_gpu_first);
}

MOCK(cudaError_t, cudaSetDevice, int device)
{
    return __real_cudaSetDevice(device - inject.old_gpu_first);
}

// CUDA 12 renames this one with a macro, which must be expanded before it is pasted.
#define MOCK_RENAMED(...) MOCK(__VA_ARGS__)
#define REAL(name) __real_##name
#define REAL_RENAMED(name) REAL(name)

MOCK_RENAMED(cudaError_t, cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device)
{
    const cudaError_t result =
        REAL_RENAMED(cudaGetDeviceProperties)(properties, inject.old_gpu_first ? 0 : device);
    if (inject.old_gpu_first && device == 0)
        properties->major = 6;
    return result;
}
#endif
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
