#include "render/outofcore/loading.h"

enum {
    POLL_MS = 5,   // between two questions whether to cancel
    UPLOAD_MS = 4, // that a preview may spend
};

// A frame may be two renders: one from the light, and one from the eye.
static uint64_t first_recent_render(const opr_brick_cache *cache)
{
    return cache->render > 2 ? cache->render - 2 : 0;
}

static opr_status order(opr_brick_cache *cache, opr_paged_grid *grid, int level, uint32_t page,
                        opr_error *err)
{
    opr_page_table *table = &grid->levels[level];
    opr_delivery *delivery = calloc(1, sizeof *delivery);
    if (!delivery)
        return opr_fail_memory(err, sizeof *delivery, "a brick");
    delivery->grid = (int)(grid - cache->grids);
    delivery->page = page;
    delivery->table_serial = table->entry.load_serial;
    delivery->brick.order = opr_paged_grid_order(grid, level, page);
    table->records[page].is_pending = true;
    cache->pending++;
    opr_inbox_order(cache->inbox, grid->volume, delivery);
    return OPR_OK;
}

static opr_status upload(opr_brick_cache *cache, opr_device *device, opr_page_table *table,
                         opr_delivery *delivery, bool is_preview, opr_error *err)
{
    const opr_units units = table->entry.units;
    opr_range *cells = delivery->brick.cells;
    for (size_t i = 0; i < opr_brick_cells(delivery->brick.order.bits); i++)
        cells[i] = (opr_range){(float)((cells[i].low - units.offset) / units.scale),
                               (float)((cells[i].high - units.offset) / units.scale)};
    const uint32_t slot = opr_pool_choose(table->pool, cache->render, is_preview);
    opr_page_table_take_slot(table, delivery->page, slot);
    opr_pool_touch(table->pool, slot, cache->render);
    cache->drawn++;
    const int *first = delivery->brick.order.first;
    const opr_brick_upload brick = {&table->entry.measured,
                                    &table->entry.field,
                                    {first[0], first[1], first[2]},
                                    delivery->brick.voxels,
                                    cells};
    const opr_status status =
        device->ops->paging->put_brick(device, &table->pool->memory, slot, &brick, err);
    if (status != OPR_OK) {
        table->records[delivery->page].slot = 0;
        opr_pool_free(table->pool, slot);
    }
    return status;
}

// One failure ends a render, so the others of that render are not held against the next.
static opr_status take_failure(opr_brick_cache *cache, const opr_device *device,
                               const opr_delivery *delivery, bool is_preview, opr_error *err)
{
    const opr_error *failure = &delivery->brick.failure;
    if (delivery->render <= cache->failed_render ||
        (!is_preview && delivery->render < cache->render))
        return OPR_OK;
    cache->failed_render = cache->render;
    if (!is_preview)
        return OPR_FAIL(err, failure->status, "%s", failure->message);
    opr_note(&device->log, "%s", failure->message);
    return OPR_OK;
}

static opr_status accept(opr_brick_cache *cache, opr_device *device, opr_delivery *delivery,
                         bool is_preview, opr_error *err)
{
    opr_brick *brick = &delivery->brick;
    opr_paged_grid *grid = &cache->grids[delivery->grid];
    opr_page_table *table = &grid->levels[brick->order.source.level];
    if (table->entry.load_serial != delivery->table_serial)
        return OPR_OK;
    table->records[delivery->page].is_pending = false;
    if (!delivery->is_read)
        return OPR_OK;
    if (brick->failure.status != OPR_OK) {
        table->records[delivery->page].has_failed = true;
        return take_failure(cache, device, delivery, is_preview, err);
    }
    cache->loaded++;
    if (brick->exceeds) {
        const opr_value_ranges wider = opr_paged_grid_widened(grid, &brick->found);
        cache->is_outdated = true;
        return opr_paged_grid_assume(grid, device, &wider, err);
    }
    bool is_needed = false;
    OPR_TRY(opr_paged_grid_learn(grid, delivery->page, brick, &is_needed, err));
    if (!is_needed ||
        (is_preview && !opr_pool_count_spare(table->pool, first_recent_render(cache), 1)))
        return OPR_OK;
    return upload(cache, device, table, delivery, is_preview, err);
}

static opr_status take(opr_brick_cache *cache, opr_device *device, opr_delivery *delivery,
                       bool is_preview, opr_error *err)
{
    cache->pending--;
    const opr_status status = accept(cache, device, delivery, is_preview, err);
    opr_delivery_destroy(delivery);
    return status;
}

// ---- For a finished picture ----

static opr_status wait_until(opr_brick_cache *cache, opr_device *device, uint32_t most_pending,
                             const opr_scene *scene, opr_error *err)
{
    double asked_ms = opr_now_ms();
    while (cache->pending > most_pending && !cache->is_outdated) {
        opr_delivery *delivery = opr_inbox_take(cache->inbox, POLL_MS);
        if (delivery)
            OPR_TRY(take(cache, device, delivery, false, err));
        if (delivery && opr_now_ms() < asked_ms + POLL_MS)
            continue;
        asked_ms = opr_now_ms();
        if (scene->cancel && scene->cancel(scene->cancel_user))
            return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    }
    return OPR_OK;
}

opr_status opr_load_wanted(opr_brick_cache *cache, opr_device *device,
                           const opr_tables_in_use *tables, const opr_scene *scene, opr_error *err)
{
    for (int i = 0; i < tables->count; i++) {
        const opr_page_table *table = &tables->grids[i]->levels[tables->levels[i]];
        OPR_EACH_MARKED(page, table, OPR_PAGE_WANTED)
        {
            OPR_TRY(wait_until(cache, device, cache->most_pending - 1, scene, err));
            if (cache->is_outdated)
                return OPR_OK;
            if (opr_page_is_absent(&table->records[page]) && !table->records[page].is_pending)
                OPR_TRY(order(cache, tables->grids[i], tables->levels[i], page, err));
        }
    }
    return wait_until(cache, device, 0, scene, err);
}

// ---- For a preview ----

opr_status opr_order_wanted(opr_brick_cache *cache, const opr_tables_in_use *tables, opr_error *err)
{
    for (int i = 0; i < tables->count; i++) {
        const opr_page_table *table = &tables->grids[i]->levels[tables->levels[i]];
        const uint32_t room =
            opr_pool_count_spare(table->pool, first_recent_render(cache), cache->most_pending);
        OPR_EACH_MARKED(page, table, OPR_PAGE_WANTED)
        {
            const opr_page_record *record = &table->records[page];
            if (cache->pending >= room)
                break;
            if (opr_page_is_absent(record) && !record->is_pending && !record->has_failed)
                OPR_TRY(order(cache, tables->grids[i], tables->levels[i], page, err));
        }
    }
    return OPR_OK;
}

opr_status opr_take_arrivals(opr_brick_cache *cache, opr_device *device, opr_error *err)
{
    const double end_ms = opr_now_ms() + UPLOAD_MS;
    for (opr_delivery *delivery; !cache->is_outdated && opr_now_ms() < end_ms &&
                                 (delivery = opr_inbox_take(cache->inbox, 0));)
        OPR_TRY(take(cache, device, delivery, true, err));
    return OPR_OK;
}
