#include "render/outofcore/pool.h"

#include <stdlib.h>

opr_status opr_pool_open(opr_pool *self, opr_device *device, opr_pool_memory wanted, opr_error *err)
{
    const opr_paging_ops *ops = device->ops->paging;
    opr_pool_memory *memory = &self->memory;
    *memory = wanted;
    const opr_status status = ops->open_pool(device, memory, err);
    device->voxel_bytes += memory->bytes;
    OPR_TRY(status);
    const uint32_t count = memory->slots;
    OPR_TRY(ops->allocate(device, count * opr_brick_cells(wanted.bits) * sizeof(opr_range),
                          &memory->cells, err));
    if (!(self->slots = calloc(count, sizeof *self->slots)))
        return opr_fail_memory(err, count * sizeof *self->slots, "the brick pool");
    for (uint32_t i = 0; i < count; i++)
        self->slots[i] = (opr_slot){.older = (i + count - 1) % count, .newer = (i + 1) % count};
    return OPR_OK;
}

void opr_pool_close(opr_pool *self, opr_device *device)
{
    device->ops->paging->close_pool(device, &self->memory);
    device->ops->paging->release(device, &self->memory.cells);
    device->voxel_bytes -= self->memory.bytes;
    free(self->slots);
    *self = (opr_pool){0};
}

// To just after another, in the direction of the newer ones.
static void move(opr_pool *self, uint32_t slot, uint32_t after)
{
    opr_slot *all = self->slots, *one = &all[slot];
    if (slot == self->first_fresh)
        self->first_fresh = one->newer;
    if (slot == after)
        return;
    all[one->older].newer = one->newer;
    all[one->newer].older = one->older;
    one->older = after;
    one->newer = all[after].newer;
    all[one->newer].older = all[after].newer = slot;
}

void opr_pool_touch(opr_pool *self, uint32_t slot, uint64_t render)
{
    move(self, slot, self->slots[0].older);
    if (!self->first_fresh || self->slots[self->first_fresh].render != render)
        self->first_fresh = slot;
    self->slots[slot].render = render;
    self->slots[slot].round = self->round;
}

// The frames of a movie go through much the same bricks. Where those exceed the pool, the least
// recently used are the very next to be needed, and nothing would be kept. So before a brick of the
// last picture goes, one goes that the rays of this one have left well behind.
uint32_t opr_pool_choose(const opr_pool *self, uint64_t render, bool is_preview)
{
    enum { ROUNDS_BEHIND = 6 };
    const uint32_t oldest = self->slots[0].newer;
    if (!self->slots[oldest].table)
        return oldest;
    const opr_slot *fresh = &self->slots[self->first_fresh];
    const bool is_passed = fresh->render == render && fresh->round + ROUNDS_BEHIND <= self->round;
    return !is_preview && is_passed && self->slots[oldest].render + 1 >= render ? self->first_fresh
                                                                                : oldest;
}

void opr_pool_free(opr_pool *self, uint32_t slot)
{
    move(self, slot, 0);
    self->slots[slot].table = NULL;
    self->slots[slot].render = 0;
}

uint32_t opr_pool_count_spare(const opr_pool *self, uint64_t render, uint32_t most)
{
    uint32_t count = 0;
    for (uint32_t slot = self->slots[0].newer; slot && count < most; count++) {
        if (self->slots[slot].table && self->slots[slot].render >= render)
            break;
        slot = self->slots[slot].newer;
    }
    return count;
}
