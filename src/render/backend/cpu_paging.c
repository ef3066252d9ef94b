// The CPU's brick pool and page tables. The system gives them memory only as it is first written.
#include "base/memory.h"
#include "render/backend/paging.h"

static opr_status allocate(opr_device *device, size_t bytes, opr_buffer *out, opr_error *err)
{
    (void)device;
    *out = (opr_buffer){calloc(1, bytes), bytes};
    return out->memory ? OPR_OK : opr_fail_memory(err, bytes, "a page table");
}

static void release(opr_device *device, opr_buffer *buffer)
{
    (void)device;
    free(buffer->memory);
    *buffer = (opr_buffer){0};
}

static opr_status clear(opr_device *device, void *memory, size_t bytes, opr_error *err)
{
    (void)device, (void)err;
    memset(memory, 0, bytes);
    return OPR_OK;
}

static opr_status open_pool(opr_device *device, opr_pool_memory *pool, opr_error *err)
{
    (void)device;
    const size_t brick_bytes = opr_brick_voxels(pool->bits) * pool->width;
    const size_t bytes = pool->slots * brick_bytes + sizeof(uint32_t); // voxels are read in words
    if (!(pool->own = opr_allocate_large(bytes)))
        return opr_fail_memory(err, bytes, "the brick pool");
    memset(pool->own, 0, brick_bytes);
    pool->columns = 1;
    pool->bytes = bytes;
    return OPR_OK;
}

static void close_pool(opr_device *device, opr_pool_memory *pool)
{
    (void)device;
    free(pool->own);
}

static void connect_field(const opr_pool_memory *pool, opr_field *field)
{
    field->cpu = (opr_cpu_voxels){.bricks = pool->own,
                                  .brick_bytes = opr_brick_voxels(pool->bits) * pool->width};
}

static opr_units units_of(const opr_grid *model)
{
    (void)model;
    return (opr_units){1, 0};
}

static opr_status put_brick(opr_device *device, const opr_pool_memory *pool, uint32_t slot,
                            const opr_brick_upload *brick, opr_error *err)
{
    (void)device, (void)err;
    const size_t bytes = brick->field->cpu.brick_bytes, count = opr_brick_cells(pool->bits);
    memcpy((char *)pool->own + slot * bytes, brick->voxels, bytes);
    memcpy((opr_range *)pool->cells.memory + slot * count, brick->cells, count * sizeof(opr_range));
    return OPR_OK;
}

static opr_status update_pages(opr_device *device, opr_page *pages, uint32_t *states,
                               const opr_page_update *updates, size_t count, opr_error *err)
{
    (void)device, (void)err;
    for (const opr_page_update *one = updates; one < updates + count; one++) {
        pages[one->index] = one->page;
        states[one->index] = one->state;
    }
    return OPR_OK;
}

const opr_paging_ops opr_cpu_paging = {
    .allocate = allocate,
    .release = release,
    .clear = clear,
    .open_pool = open_pool,
    .close_pool = close_pool,
    .connect = connect_field,
    .units_of = units_of,
    .put_brick = put_brick,
    .update_pages = update_pages,
};
