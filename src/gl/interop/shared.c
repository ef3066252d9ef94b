// Buffers that CUDA allocates and OpenGL imports. Nothing is mapped or unmapped; instead each side
// waits for the other to finish.
#include "gl/interop/interop.h"
#include "render/backend/cuda_check.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

// The driver API is looked up at run time, so that the library loads where there is no driver.
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuMemGetAllocationGranularity)                                                               \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)                                                                              \
    X(cuMemExportToShareableHandle)

typedef struct block {
    size_t bytes;
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address;
    bool created, mapped;
    GLuint memory_object;
} block;

typedef struct shared_state {
    void *driver;
#define DECLARE(name) __typeof__(name) *(name);
    DRIVER_FUNCTIONS(DECLARE)
    PFNGLCREATEMEMORYOBJECTSEXTPROC create_objects;
    PFNGLDELETEMEMORYOBJECTSEXTPROC delete_objects;
    PFNGLIMPORTMEMORYFDEXTPROC import_memory;
    PFNGLBUFFERSTORAGEMEMEXTPROC buffer_storage;
    block blocks[OPR_BUFFERS];
} shared_state;

static bool look_up(void *driver, const char *name, void *function)
{
    void *found = dlsym(driver, name);
    memcpy(function, &found, sizeof found);
    return found != NULL;
}

static opr_status load_functions(shared_state *s, opr_error *err)
{
    s->driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    bool found = s->driver != NULL;
#define LOOK_UP(name) found = found && look_up(s->driver, #name, &s->name);
    DRIVER_FUNCTIONS(LOOK_UP)
    // libglvnd's entry points serve every context, whichever of EGL and GLX hands them out.
    s->create_objects =
        (PFNGLCREATEMEMORYOBJECTSEXTPROC)eglGetProcAddress("glCreateMemoryObjectsEXT");
    s->delete_objects =
        (PFNGLDELETEMEMORYOBJECTSEXTPROC)eglGetProcAddress("glDeleteMemoryObjectsEXT");
    s->import_memory = (PFNGLIMPORTMEMORYFDEXTPROC)eglGetProcAddress("glImportMemoryFdEXT");
    s->buffer_storage = (PFNGLBUFFERSTORAGEMEMEXTPROC)eglGetProcAddress("glBufferStorageMemEXT");
    if (!found || !s->create_objects || !s->delete_objects || !s->import_memory ||
        !s->buffer_storage)
        return OPR_FAIL(err, OPR_ERR_DEVICE, "the driver lacks the functions for sharing memory");
    return OPR_OK;
}

static CUresult create_block(const shared_state *s, block *b, size_t bytes, int *descriptor)
{
    CUmemAllocationProp properties = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
    };
    opr_cuda_ignore(cudaGetDevice(&properties.location.id));
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t unit = 0;
    CUresult result =
        s->cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    if (result != CUDA_SUCCESS)
        return result;
    b->bytes = (bytes + unit - 1) / unit * unit;
    result = s->cuMemCreate(&b->handle, b->bytes, &properties, 0);
    b->created = result == CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        result = s->cuMemAddressReserve(&b->address, b->bytes, 0, 0, 0);
    if (result == CUDA_SUCCESS)
        result = s->cuMemMap(b->address, b->bytes, 0, b->handle, 0);
    b->mapped = result == CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        result = s->cuMemSetAccess(b->address, b->bytes, &access, 1);
    if (result == CUDA_SUCCESS)
        result = s->cuMemExportToShareableHandle(descriptor, b->handle,
                                                 CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    return result;
}

static opr_status share_buffer(opr_exchange *exchange, int buffer, opr_error *err)
{
    shared_state *s = exchange->state;
    block *b = &s->blocks[buffer];
    const size_t bytes = opr_buffer_bytes(exchange, buffer);
    int descriptor = -1;
    const CUresult result = create_block(s, b, bytes, &descriptor);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return opr_cuda_check_memory(cudaErrorMemoryAllocation, bytes, "the picture", err);
    if (result != CUDA_SUCCESS)
        return OPR_FAIL(err, OPR_ERR_DEVICE, "CUDA could not export memory (error %d)",
                        (int)result);

    s->create_objects(1, &b->memory_object);
    s->import_memory(b->memory_object, b->bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    const opr_status status = opr_gl_check("import CUDA's memory", err);
    if (status != OPR_OK) {
        close(descriptor); // only a successful import takes it over
        return status;
    }
    glGenBuffers(1, &exchange->buffers[buffer]);
    opr_exchange_bind(exchange, buffer, 0, GL_PIXEL_PACK_BUFFER);
    s->buffer_storage(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)bytes, b->memory_object, 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    exchange->mapped[buffer] = (void *)(uintptr_t)b->address;
    return opr_gl_check("use CUDA's memory", err);
}

static opr_status allocate(opr_exchange *exchange, opr_error *err)
{
    OPR_TRY(load_functions(exchange->state, err));
    OPR_TRY(share_buffer(exchange, OPR_BUFFER_DEPTH, err));
    return share_buffer(exchange, OPR_BUFFER_PIXELS, err);
}

static void release(opr_exchange *exchange)
{
    shared_state *s = exchange->state;
    if (!exchange->is_orphan) {
        glDeleteBuffers(OPR_BUFFERS, exchange->buffers);
        memset(exchange->buffers, 0, sizeof exchange->buffers);
        glFinish();
    }
    for (block *b = s->blocks; b < s->blocks + OPR_BUFFERS; b++) {
        if (b->memory_object && !exchange->is_orphan)
            s->delete_objects(1, &b->memory_object);
        if (b->mapped)
            s->cuMemUnmap(b->address, b->bytes);
        if (b->address)
            s->cuMemAddressFree(b->address, b->bytes);
        if (b->created)
            s->cuMemRelease(b->handle);
    }
    if (s->driver)
        dlclose(s->driver);
}

static opr_status wait_for_opengl(opr_exchange *exchange, opr_error *err)
{
    (void)exchange, (void)err;
    glFinish();
    return OPR_OK;
}

static opr_status wait_for_cuda(opr_exchange *exchange, opr_error *err)
{
    return opr_cuda_check(cudaStreamSynchronize(exchange->stream), "finish the picture", err);
}

const opr_link opr_link_shared = {
    .memory = OPR_MEMORY_DEVICE,
    .state_size = sizeof(shared_state),
    .allocate = allocate,
    .release = release,
    .map = wait_for_opengl,
    .unmap = wait_for_cuda,
    .copy = opr_interop_copy,
};
