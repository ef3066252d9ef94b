// The GPU's brick pool, which is one 3D texture, and its page tables.
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"
#include "render/backend/cuda_select.h"
#include "render/backend/paging.h"

#include <stdlib.h>

static opr_status queued(opr_device *device, cudaError_t result, const char *action, opr_error *err)
{
    return opr_cuda_queued((cuda_device *)device, opr_cuda_check(result, action, err));
}

static opr_status clear(opr_device *device, void *memory, size_t bytes, opr_error *err)
{
    return queued(device, cudaMemsetAsync(memory, 0, bytes, ((cuda_device *)device)->stream),
                  "clear a page table", err);
}

static opr_status allocate(opr_device *device, size_t bytes, opr_buffer *out, opr_error *err)
{
    void *memory = NULL;
    OPR_TRY(opr_cuda_check_memory(cudaMalloc(&memory, bytes), bytes, "a page table", err));
    *out = (opr_buffer){memory, bytes};
    return clear(device, memory, bytes, err);
}

// False where the GPU is a parent process's.
static bool wait_until_idle(opr_device *device)
{
    if (opr_cuda_is_inherited())
        return false;
    opr_cuda_ignore(cudaSetDevice(device->cuda_ordinal));
    opr_cuda_ignore(cudaEventSynchronize(((cuda_device *)device)->idle));
    return true;
}

static void release(opr_device *device, opr_buffer *buffer)
{
    if (buffer->memory && wait_until_idle(device))
        opr_cuda_ignore(cudaFree(buffer->memory));
    *buffer = (opr_buffer){0};
}

// Layers are as small as the texture's depth allows, so that rounding to whole ones loses little.
static opr_status open_pool(opr_device *device, opr_pool_memory *pool, opr_error *err)
{
    enum { MOST_LAYERS = 200 };
    cuda_device *self = (cuda_device *)device;
    opr_cuda_texture *texture = pool->own = calloc(1, sizeof *texture);
    if (!texture)
        return opr_fail_memory(err, sizeof *texture, "the brick pool");
    pool->columns = 1;
    while (pool->slots > pool->columns * pool->columns * MOST_LAYERS)
        pool->columns++;
    const uint32_t layers = pool->slots / pool->columns / pool->columns;
    pool->slots = layers * pool->columns * pool->columns;
    const int side = opr_brick_side(pool->bits), across = (int)pool->columns * side;
    const opr_type type = pool->width == 1 ? OPR_U8 : pool->width == 2 ? OPR_U16 : OPR_F32;
    OPR_TRY(opr_cuda_texture_create(texture, (int[]){across, across, (int)layers * side},
                                    opr_cuda_format_of(type), "the brick pool", err));
    pool->bytes = texture->bytes;
    pool->handles.cuda = (opr_cuda_voxels){.linear = texture->linear, .point = texture->point};

    void *zeros = NULL;
    const size_t bytes = opr_brick_voxels(pool->bits) * pool->width;
    const opr_index_box first = opr_slot_box(pool, 0);
    OPR_TRY(device->ops->reserve(device, OPR_SCRATCH_UPLOAD, bytes, &zeros, err));
    OPR_TRY(clear(device, zeros, bytes, err));
    return queued(device,
                  opr_cuda_put_brick(zeros, type, 0, 1, &first, texture->surface, self->stream),
                  "clear a brick", err);
}

static void close_pool(opr_device *device, opr_pool_memory *pool)
{
    if (pool->own && wait_until_idle(device))
        opr_cuda_texture_release(pool->own);
    free(pool->own);
}

// A copy from pageable memory has taken the bytes when the call returns.
static opr_status upload(opr_device *device, const void *from, size_t bytes, void **out,
                         opr_error *err)
{
    OPR_TRY(device->ops->reserve(device, OPR_SCRATCH_UPLOAD, bytes, out, err));
    return opr_cuda_check(
        cudaMemcpyAsync(*out, from, bytes, cudaMemcpyHostToDevice, ((cuda_device *)device)->stream),
        "upload a brick", err);
}

static opr_status put_brick(opr_device *device, const opr_pool_memory *pool, uint32_t slot,
                            const opr_grid *model, const void *voxels, const opr_range *cells,
                            opr_error *err)
{
    cudaStream_t stream = ((cuda_device *)device)->stream;
    const opr_index_box box = opr_slot_box(pool, slot);
    const size_t count = opr_brick_cells(pool->bits);
    void *copy = NULL;
    OPR_TRY(upload(device, voxels, opr_brick_voxels(pool->bits) * pool->width, &copy, err));
    cudaError_t result = cudaMemcpyAsync((opr_range *)pool->cells.memory + slot * count, cells,
                                         count * sizeof *cells, cudaMemcpyHostToDevice, stream);
    const int low = model->type == OPR_F32 ? 0 : (int)model->low;
    if (result == cudaSuccess)
        result = opr_cuda_put_brick(copy, model->type, low, opr_cuda_gain_of(model), &box,
                                    ((const opr_cuda_texture *)pool->own)->surface, stream);
    return queued(device, result, "upload a brick", err);
}

static opr_status update_pages(opr_device *device, opr_page *pages, uint32_t *states,
                               const opr_page_update *updates, size_t count, opr_error *err)
{
    void *copy = NULL;
    OPR_TRY(upload(device, updates, count * sizeof *updates, &copy, err));
    return queued(
        device, opr_cuda_update_pages(copy, count, pages, states, ((cuda_device *)device)->stream),
        "update a page table", err);
}

const opr_paging_ops opr_cuda_paging = {
    .allocate = allocate,
    .release = release,
    .clear = clear,
    .open_pool = open_pool,
    .close_pool = close_pool,
    .units_of = opr_cuda_units_of,
    .put_brick = put_brick,
    .update_pages = update_pages,
};
