#include "render/outofcore/brick_cache.h"

#include <math.h>
#include <unistd.h>

opr_status opr_brick_cache_create(opr_brick_cache **out, opr_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return opr_fail_memory(err, sizeof **out, "a renderer");
    (*out)->render = 1;
    return OPR_OK;
}

// A forked child must leave its parent's inbox alone, since no thread is there to unlock it.
void opr_brick_cache_empty(opr_brick_cache *self, opr_device *device)
{
    if (!self || !self->inbox)
        return;
    for (int i = 0; i < OPR_MAX_NEEDS; i++)
        opr_paged_grid_close(&self->grids[i], device);
    for (int i = 0; i < OPR_POOLS; i++)
        opr_pool_close(&self->pools[i], device);
    if (self->process == getpid())
        opr_inbox_close(self->inbox);
    self->inbox = NULL;
    self->pending = 0;
}

void opr_brick_cache_destroy(opr_brick_cache *self, opr_device *device)
{
    opr_brick_cache_empty(self, device);
    free(self);
}

// ---- Arranging ----

static opr_paged_grid *find_grid(opr_brick_cache *self, const opr_grid_key *key)
{
    for (opr_paged_grid *grid = self->grids; grid < self->grids + OPR_MAX_NEEDS; grid++)
        if (key ? opr_same_source(&grid->key, key) : !grid->key.volume_serial)
            return grid;
    return NULL;
}

static opr_status open_grids(opr_brick_cache *self, opr_device *device, const opr_plan *plan,
                             opr_error *err)
{
    const opr_grid_needs *needs = &plan->needs;
    bool is_needed[OPR_MAX_NEEDS] = {false};
    for (int n = 0; n < needs->count; n++) {
        self->of_need[n] = plan->is_paged[n] ? find_grid(self, &needs->list[n].key) : NULL;
        if (self->of_need[n])
            is_needed[self->of_need[n] - self->grids] = true;
    }
    for (int i = 0; i < OPR_MAX_NEEDS; i++)
        if (!is_needed[i] && self->grids[i].key.volume_serial)
            opr_paged_grid_close(&self->grids[i], device);
    for (int n = 0; n < needs->count; n++) {
        if (plan->is_paged[n] && !self->of_need[n])
            self->of_need[n] = find_grid(self, NULL);
        if (self->of_need[n])
            OPR_TRY(opr_paged_grid_begin(self->of_need[n], &needs->list[n], err));
    }
    return OPR_OK;
}

static int pool_of(const opr_paged_grid *grid)
{
    return (int)opr_type_size(grid->model.type) / 2;
}

// Each grid brings its pool the same number of slots, and no pool has more than its grids could
// fill. One that is nearly right stays, so that a small change of the scene keeps its bricks.
static opr_status open_pools(opr_brick_cache *self, opr_device *device, const opr_plan *plan,
                             opr_error *err)
{
    uint64_t grids[OPR_POOLS] = {0}, pages[OPR_POOLS] = {0}, bytes_each = 0;
    for (int n = 0; n < plan->needs.count; n++) {
        opr_paged_grid *grid = self->of_need[n];
        if (!grid)
            continue;
        grid->pool = &self->pools[pool_of(grid)];
        grids[pool_of(grid)]++;
        pages[pool_of(grid)] += plan->reached[n];
        bytes_each +=
            opr_slot_bytes(plan->bits, opr_type_size(grid->model.type), plan->stores_gradients);
    }
    uint64_t slots[OPR_POOLS];
    for (int i = 0; i < OPR_POOLS; i++) {
        const opr_pool_memory *held = &self->pools[i].memory;
        const uint64_t most = grids[i] ? grids[i] * (plan->pool_bytes / bytes_each) : 0;
        const uint64_t allowed = most - most / 32, enough = pages[i] + pages[i] / 16 + 1;
        slots[i] = allowed < enough ? allowed : enough;
        if (held->bits == plan->bits && held->has_gradients == plan->stores_gradients &&
            held->slots <= most && held->slots >= slots[i] - slots[i] / 8)
            continue;
        for (opr_paged_grid *grid = self->grids; grid < self->grids + OPR_MAX_NEEDS; grid++)
            if (grid->pool == &self->pools[i])
                opr_paged_grid_flush(grid, device);
        opr_pool_close(&self->pools[i], device);
    }
    for (int i = 0; i < OPR_POOLS; i++) {
        const opr_status status =
            slots[i] && !self->pools[i].slots
                ? opr_pool_open(&self->pools[i], device,
                                (opr_pool_memory){(size_t)1 << i, plan->bits,
                                                  plan->stores_gradients,
                                                  .slots = (uint32_t)slots[i]},
                                err)
                : OPR_OK;
        if (status != OPR_OK)
            opr_pool_close(&self->pools[i], device);
        OPR_TRY(status);
    }
    return OPR_OK;
}

static opr_status classify(opr_paged_grid *grid, const opr_scene *scene,
                           const opr_grid_needs *needs, int need, opr_error *err)
{
    const opr_transfer *functions[OPR_MAX_INSTANCES];
    int count = 0;
    bool is_attribute = false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        if (needs->of[i][OPR_GRID_VALUES] == need)
            functions[count++] = scene->instances[i].transfer;
        for (int role = OPR_GRID_RED; role < OPR_GRIDS_PER_INSTANCE; role++)
            is_attribute |= needs->of[i][role] == need;
    }
    return opr_paged_grid_classify(grid, functions, is_attribute ? 0 : count, err);
}

opr_status opr_brick_cache_arrange(opr_brick_cache *self, opr_device *device,
                                   const opr_scene *scene, const opr_plan *plan, opr_error *err)
{
    if (self->process != getpid())
        opr_brick_cache_empty(self, device);
    self->process = getpid();
    if (!self->inbox)
        OPR_TRY(opr_inbox_create(&self->inbox, err));
    opr_inbox_begin_render(self->inbox, self->render);
    self->most_pending = plan->most_pending;
    self->is_outdated = false;
    OPR_TRY(open_grids(self, device, plan, err));
    OPR_TRY(open_pools(self, device, plan, err));
    for (int n = 0; n < plan->needs.count; n++)
        if (self->of_need[n])
            OPR_TRY(classify(self->of_need[n], scene, &plan->needs, n, err));
    return OPR_OK;
}

void opr_brick_cache_end_render(opr_brick_cache *self)
{
    for (int i = 0; i < OPR_MAX_NEEDS; i++)
        opr_paged_grid_end(&self->grids[i]);
    self->render++;
    self->drawn = self->loaded = 0;
}

// ---- The rays' reports ----

// Returns how many pages have the mark.
static uint32_t touch_marked(opr_brick_cache *self, opr_page_table *table, uint32_t mark)
{
    uint32_t count = 0;
    OPR_EACH_MARKED(page, table, mark)
    {
        const uint32_t slot = table->records[page].slot;
        count++;
        if (!slot)
            continue;
        self->drawn += table->pool->slots[slot].render != self->render;
        opr_pool_touch(table->pool, slot, self->render);
    }
    return count;
}

// Those that are wanted are touched last, so that the bricks to come cannot push them out.
opr_status opr_brick_cache_collect(opr_brick_cache *self, opr_device *device,
                                   const opr_tables_in_use *tables, double *crowding,
                                   opr_error *err)
{
    for (int i = 0; i < OPR_POOLS; i++)
        self->pools[i].round++;
    for (int i = 0; i < tables->count; i++) {
        opr_page_table *table = &tables->grids[i]->levels[tables->levels[i]];
        OPR_TRY(opr_page_table_collect(table, device, err));
        touch_marked(self, table, OPR_PAGE_USED);
    }
    uint32_t wanted[OPR_POOLS] = {0};
    *crowding = 0;
    for (int i = 0; i < tables->count; i++) {
        opr_page_table *table = &tables->grids[i]->levels[tables->levels[i]];
        uint32_t *all = &wanted[table->pool - self->pools];
        *all += touch_marked(self, table, OPR_PAGE_WANTED);
        *crowding = fmax(*crowding, *all / (table->pool->memory.slots - 1.0));
    }
    return OPR_OK;
}
