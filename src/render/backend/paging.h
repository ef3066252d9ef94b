// What the brick cache asks of a back end.
#ifndef OPR_RENDER_BACKEND_PAGING_H
#define OPR_RENDER_BACKEND_PAGING_H

#include "render/backend/backend.h"

// The memory of a brick pool. Its first slot holds zeros.
typedef struct opr_pool_memory {
    size_t width;       // of a voxel
    int bits;           // of a page's side
    bool has_gradients; // stored beside the voxels, which must be integers
    uint32_t slots;     // the back end may round this down a little
    uint32_t columns;   // on the GPU, slots lie in layers of so many a side
    opr_buffer cells;
    uint64_t bytes; // of the voxels and gradients
    void *own;
} opr_pool_memory;

static inline int opr_brick_side(int bits)
{
    return (1 << bits) + OPR_BRICK_APRON;
}

static inline size_t opr_brick_voxels(int bits)
{
    const size_t side = (size_t)opr_brick_side(bits);
    return side * side * side;
}

static inline size_t opr_brick_cells(int bits)
{
    return (size_t)1 << 3 * (bits - OPR_CELL_BITS);
}

static inline size_t opr_slot_bytes(int bits, size_t width, bool has_gradients)
{
    return opr_brick_voxels(bits) * (width + (has_gradients ? OPR_GRADIENT_BYTES : 0)) +
           opr_brick_cells(bits) * sizeof(opr_range);
}

static inline opr_index_box opr_slot_box(const opr_pool_memory *pool, uint32_t slot)
{
    const int side = opr_brick_side(pool->bits);
    const uint32_t n = pool->columns;
    return (opr_index_box){
        {(int)(slot % n) * side, (int)(slot / n % n) * side, (int)(slot / n / n) * side},
        {side, side, side}};
}

// A brick on its way into a slot. Its cells are in fetched units.
typedef struct opr_brick_upload {
    const opr_grid *model;  // has the voxels' type and range
    const opr_field *field; // of its level
    int first[3];           // the page's first voxel there
    const void *voxels;
    const opr_range *cells;
} opr_brick_upload;

typedef struct opr_paging_ops {
    // Memory for the kernels that starts as zeros, and a way to clear some of it again.
    opr_status (*allocate)(opr_device *device, size_t bytes, opr_buffer *out, opr_error *err);
    void (*release)(opr_device *device, opr_buffer *buffer);
    opr_status (*clear)(opr_device *device, void *memory, size_t bytes, opr_error *err);

    // Both leave the cells to the caller. Close a pool even if opening it fails.
    opr_status (*open_pool)(opr_device *device, opr_pool_memory *pool, opr_error *err);
    void (*close_pool)(opr_device *device, opr_pool_memory *pool);

    // Points a level's field, which has its scale of gradients, to the pool.
    void (*connect)(const opr_pool_memory *pool, opr_field *field);

    // In which it fetches voxels of this type and range.
    opr_units (*units_of)(const opr_grid *model);

    // What these take may be freed once they return. No two updates are for one page.
    opr_status (*put_brick)(opr_device *device, const opr_pool_memory *pool, uint32_t slot,
                            const opr_brick_upload *brick, opr_error *err);
    opr_status (*update_pages)(opr_device *device, opr_page *pages, uint32_t *states,
                               const opr_page_update *updates, size_t count, opr_error *err);
} opr_paging_ops;

extern const opr_paging_ops opr_cpu_paging, opr_cuda_paging;

#endif
