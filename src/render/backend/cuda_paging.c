// The GPU's brick pool, which is one 3D texture and perhaps one of gradients, and its page tables.
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"
#include "render/backend/cuda_select.h"
#include "render/backend/paging.h"

#include <math.h>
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

typedef struct textures {
    opr_cuda_texture voxels, gradients;
} textures;

static void connect_field(const opr_pool_memory *pool, opr_field *field)
{
    const textures *own = pool->own;
    field->cuda = (opr_cuda_voxels){.linear = own->voxels.linear,
                                    .point = own->voxels.point,
                                    .gradients = own->gradients.linear};
    opr_cuda_scale_gradients(field);
}

// For the texels that samples filter. Beyond the volume's faces they repeat those within.
static cudaError_t store_gradients(const opr_pool_memory *pool, opr_index_box slot,
                                   const opr_brick_upload *brick, cudaStream_t stream)
{
    opr_field unfiltered = *brick->field;
    opr_index_box texels, inner;
    for (int axis = 0; axis < 3; axis++) {
        const int shift = slot.first[axis] + 1 - brick->first[axis];
        texels.first[axis] = slot.first[axis] + 1;
        texels.size[axis] = slot.size[axis] - 2;
        const int last = texels.first[axis] + texels.size[axis] - 1;
        inner.first[axis] = (int)fmin(fmax(shift, texels.first[axis]), last);
        inner.size[axis] =
            (int)fmax(fmin(shift + unfiltered.size[axis] - 1, last), inner.first[axis]) -
            inner.first[axis] + 1;
        unfiltered.size[axis] = slot.first[axis] + slot.size[axis];
    }
    unfiltered.cuda.linear = unfiltered.cuda.point;
    return opr_cuda_store_gradients(&unfiltered, &texels, &inner,
                                    ((const textures *)pool->own)->gradients.surface, stream);
}

// From a copy of the voxels on the device.
static opr_status fill_slot(opr_device *device, const opr_pool_memory *pool, uint32_t slot,
                            const opr_brick_upload *brick, const void *copy, opr_error *err)
{
    cudaStream_t stream = ((cuda_device *)device)->stream;
    const opr_index_box box = opr_slot_box(pool, slot);
    const opr_grid *model = brick->model;
    cudaError_t result = opr_cuda_put_brick(
        copy, model->type, model->type == OPR_F32 ? 0 : (int)model->low, opr_cuda_gain_of(model),
        &box, ((const textures *)pool->own)->voxels.surface, stream);
    if (result == cudaSuccess && pool->has_gradients)
        result = store_gradients(pool, box, brick, stream);
    return queued(device, result, "upload a brick", err);
}

static opr_status clear_first_slot(opr_device *device, const opr_pool_memory *pool, opr_type type,
                                   opr_error *err)
{
    void *zeros = NULL;
    const size_t bytes = opr_brick_voxels(pool->bits) * pool->width;
    OPR_TRY(device->ops->reserve(device, OPR_SCRATCH_UPLOAD, bytes, &zeros, err));
    OPR_TRY(clear(device, zeros, bytes, err));
    opr_field field = {.size = {1, 1, 1}, .type = type, .to_gradient[0].x = 1};
    connect_field(pool, &field);
    return fill_slot(device, pool, 0,
                     &(opr_brick_upload){&(opr_grid){.type = type}, .field = &field}, zeros, err);
}

// Layers are as small as the texture's depth allows, so that rounding to whole ones loses little.
static opr_status open_pool(opr_device *device, opr_pool_memory *pool, opr_error *err)
{
    enum { MOST_LAYERS = 200 };
    textures *own = pool->own = calloc(1, sizeof *own);
    if (!own)
        return opr_fail_memory(err, sizeof *own, "the brick pool");
    pool->columns = 1;
    while (pool->slots > pool->columns * pool->columns * MOST_LAYERS)
        pool->columns++;
    const uint32_t layers = pool->slots / pool->columns / pool->columns;
    pool->slots = layers * pool->columns * pool->columns;
    const int side = opr_brick_side(pool->bits), across = (int)pool->columns * side;
    const int size[3] = {across, across, (int)layers * side};
    const opr_type type = pool->width == 1 ? OPR_U8 : pool->width == 2 ? OPR_U16 : OPR_F32;
    OPR_TRY(opr_cuda_texture_create(&own->voxels, size, opr_cuda_format_of(type), "the brick pool",
                                    err));
    const struct cudaChannelFormatDesc four = {16, 16, 16, 16, cudaChannelFormatKindUnsigned};
    if (pool->has_gradients)
        OPR_TRY(opr_cuda_texture_create(&own->gradients, size, four, "the brick pool", err));
    pool->bytes = own->voxels.bytes + own->gradients.bytes;
    return clear_first_slot(device, pool, type, err);
}

static void close_pool(opr_device *device, opr_pool_memory *pool)
{
    textures *own = pool->own;
    if (own && wait_until_idle(device)) {
        opr_cuda_texture_release(&own->voxels);
        opr_cuda_texture_release(&own->gradients);
    }
    free(own);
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
                            const opr_brick_upload *brick, opr_error *err)
{
    const size_t count = opr_brick_cells(pool->bits);
    void *copy = NULL;
    OPR_TRY(upload(device, brick->voxels, opr_brick_voxels(pool->bits) * pool->width, &copy, err));
    OPR_TRY(opr_cuda_check(cudaMemcpyAsync((opr_range *)pool->cells.memory + slot * count,
                                           brick->cells, count * sizeof(opr_range),
                                           cudaMemcpyHostToDevice, ((cuda_device *)device)->stream),
                           "upload a brick", err));
    return fill_slot(device, pool, slot, brick, copy, err);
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
    .connect = connect_field,
    .units_of = opr_cuda_units_of,
    .put_brick = put_brick,
    .update_pages = update_pages,
};
