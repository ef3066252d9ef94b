#include "render/outofcore/paged_grid.h"

#include "core/derived.h"
#include "core/minmax.h"
#include "core/transfer.h"
#include "render/fingerprint.h"

#include <float.h>

// ---- The assumed ranges ----

void opr_unite_ranges(const void *context, void *into, const void *next)
{
    (void)context;
    opr_value_ranges *all = into;
    const opr_value_ranges *other = next;
    all->valid[0] = fmin(all->valid[0], other->valid[0]);
    all->valid[1] = fmax(all->valid[1], other->valid[1]);
    all->missing[0] = fmin(all->missing[0], other->missing[0]);
    all->missing[1] = fmax(all->missing[1], other->missing[1]);
    all->has_missing |= other->has_missing;
}

static opr_volume_params header_of(const opr_paged_grid *self)
{
    return opr_header_of_channel(opr_full_header(self->volume), self->key.channel);
}

// Too much room would cost precision in the transfer table and in the GPU's filtering.
static opr_value_ranges with_room(opr_value_ranges ranges, opr_type type)
{
    static const double limits[][2] = {[OPR_U8] = {0, UINT8_MAX},
                                       [OPR_I16] = {INT16_MIN, INT16_MAX},
                                       [OPR_U16] = {0, UINT16_MAX},
                                       [OPR_F32] = {-FLT_MAX, FLT_MAX},
                                       [OPR_I8] = {INT8_MIN, INT8_MAX}};
    double *valid = ranges.valid;
    if (valid[0] > valid[1])
        return ranges;
    const bool is_real = opr_type_is_real(type);
    const double half = valid[1] / 2 - valid[0] / 2;
    const double room = is_real ? half : ceil(half);
    const bool has_limits = (size_t)type < OPR_COUNT(limits);
    valid[0] = fmax(valid[0] - room, has_limits ? limits[type][0] : -DBL_MAX);
    valid[1] = fmin(valid[1] + 2 * room, has_limits ? limits[type][1] : DBL_MAX);
    return ranges;
}

opr_value_ranges opr_paged_grid_widened(const opr_paged_grid *self, const opr_value_ranges *found)
{
    opr_value_ranges all = self->model.stored;
    opr_unite_ranges(NULL, &all, found);
    const double *before = self->model.stored.valid;
    return all.valid[0] < before[0] || all.valid[1] > before[1]
               ? with_room(all, header_of(self).type)
               : all;
}

// Where even the nominal range is flat, gradients go by the assumed one.
static opr_status fit_model(opr_paged_grid *self, const opr_value_ranges *ranges, opr_error *err)
{
    const opr_volume_params header = header_of(self);
    opr_grid *model = &self->model;
    *model = (opr_grid){.type = header.type, .slope = header.slope, .intercept = header.intercept};
    opr_grid_data_range(self->kept, &model->nominal_range[0], &model->nominal_range[1]);
    model->has_nominal_range =
        self->volume->summary && model->nominal_range[0] < model->nominal_range[1];
    self->functions_print = 0;
    return opr_grid_fit(model, ranges, err);
}

opr_status opr_paged_grid_assume(opr_paged_grid *self, opr_device *device,
                                 const opr_value_ranges *ranges, opr_error *err)
{
    opr_paged_grid_flush(self, device);
    return fit_model(self, ranges, err);
}

// ---- Opening and closing ----

// A volume without a summary has been read once, so its min-max grid bounds every page.
static bool is_bounded(const opr_volume *volume, const opr_grid_key *key)
{
    return !volume->summary && !key->is_labels;
}

static opr_status open_grid(opr_paged_grid *self, opr_error *err)
{
    const opr_grid_key *key = &self->key;
    OPR_TRY(opr_part_source_of(self->volume, key->channel, key->frame, &self->source, err));
    if (key->is_labels) {
        self->model = (opr_grid){.type = OPR_U16, .slope = 1, .high = UINT16_MAX};
        return opr_label_list_create(&self->labels, err);
    }
    const opr_value_ranges kept = opr_ranges_of_channel(self->kept, key->channel);
    if (self->volume->summary) {
        const opr_value_ranges guess = with_room(kept, header_of(self).type);
        return fit_model(self, &guess, err);
    }
    opr_grid_view(self->kept, &self->model);
    self->model.voxels = NULL;
    self->model.stored = kept;
    return OPR_OK;
}

opr_status opr_paged_grid_begin(opr_paged_grid *self, const opr_grid_need *need, opr_error *err)
{
    const opr_grid_key *key = &need->key;
    self->volume = need->volume;
    opr_grid_release(&self->kept);
    OPR_TRY((is_bounded(need->volume, key) ? opr_volume_grid_with_minmax : opr_volume_grid)(
        self->volume, key->channel, key->frame, &self->kept, err));
    if (self->key.volume_serial)
        return OPR_OK;
    self->key = *key;
    const opr_status status = open_grid(self, err);
    if (status != OPR_OK) {
        opr_label_list_release(&self->labels);
        self->key.volume_serial = 0;
    }
    return status;
}

void opr_paged_grid_end(opr_paged_grid *self)
{
    opr_grid_release(&self->kept);
    self->volume = NULL;
}

void opr_paged_grid_flush(opr_paged_grid *self, opr_device *device)
{
    for (int level = 0; level < OPR_MAX_LEVELS; level++)
        opr_page_table_close(&self->levels[level], device);
}

void opr_paged_grid_close(opr_paged_grid *self, opr_device *device)
{
    opr_paged_grid_end(self);
    opr_paged_grid_flush(self, device);
    opr_label_list_release(&self->labels);
    free(self->functions);
    memset(self, 0, sizeof *self);
}

// ---- What shows ----

static bool shows(const opr_paged_grid *self, opr_range range)
{
    bool any = !self->function_count && range.low <= range.high;
    for (int i = 0; i < self->function_count; i++)
        any |= opr_table_may_show(&self->functions[i], &self->model,
                                  (double[]){range.low, range.high});
    return any;
}

opr_status opr_paged_grid_classify(opr_paged_grid *self, const opr_transfer *const *functions,
                                   int count, opr_error *err)
{
    uint64_t print = 1;
    for (int i = 0; i < count; i++) {
        const uint64_t serial = opr_transfer_serial(functions[i]);
        print = OPR_FINGERPRINT(print, serial);
    }
    if (print == self->functions_print)
        return OPR_OK;
    opr_table_data *tables = count > 0 ? malloc((size_t)count * sizeof *tables) : NULL;
    if (count > 0 && !tables)
        return opr_fail_memory(err, (size_t)count * sizeof *tables, "a transfer function");
    for (int i = 0; i < count; i++)
        opr_table_take(opr_transfer_describe(functions[i]), &self->model, false, &tables[i]);
    free(self->functions);
    self->functions = tables;
    self->function_count = count;
    self->functions_print = print;

    for (opr_page_table *table = self->levels; table < self->levels + OPR_MAX_LEVELS; table++)
        for (uint32_t next = table->first_known; next; next = table->records[next - 1].next_known) {
            const bool now = shows(self, table->records[next - 1].range);
            if (now != table->records[next - 1].shows)
                opr_page_table_edit(table, next - 1)->shows = now;
        }
    return OPR_OK;
}

static void bound_pages(const opr_paged_grid *self, opr_page_table *table)
{
    for (uint32_t page = 0; page < table->count; page++) {
        opr_brick_order order = {.bits = table->entry.field.page_bits};
        opr_page_corner(table, page, order.first);
        const opr_grid_region box = opr_brick_region(self->volume, &order);
        double range[2];
        opr_minmax_range(self->kept->minmax, &box, range);
        opr_page_record *record = opr_page_table_edit(table, page);
        record->range = (opr_range){(float)range[0], (float)range[1]};
        record->shows = shows(self, record->range);
    }
}

opr_status opr_paged_grid_level(opr_paged_grid *self, opr_device *device, int level,
                                opr_page_table **out, opr_error *err)
{
    opr_page_table *table = *out = &self->levels[level];
    opr_cache_entry *entry = &table->entry;
    if (table->records) {
        entry->labels = self->labels;
        return OPR_OK;
    }
    const int64_t *size = opr_volume_level(self->volume, level)->size;
    *entry = (opr_cache_entry){.load_serial = opr_next_serial(),
                               .units = device->ops->paging->units_of(&self->model),
                               .field.has_missing = self->model.stored.has_missing,
                               .labels = self->labels,
                               .is_kept = true};
    opr_grid_view(&self->model, &entry->measured);
    opr_set_field_size(&entry->field, (int[]){(int)size[0], (int)size[1], (int)size[2]},
                       self->model.type);
    opr_cache_entry_place(entry, self->volume, level, 1);
    const opr_status status = opr_page_table_open(table, device, self->pool, err);
    if (status != OPR_OK)
        opr_page_table_close(table, device);
    else if (is_bounded(self->volume, &self->key))
        bound_pages(self, table);
    return status;
}

// ---- Bricks ----

opr_brick_order opr_paged_grid_order(const opr_paged_grid *self, int level, uint32_t page)
{
    opr_brick_order order = {self->source, .bits = self->pool->memory.bits,
                             .is_labels = self->key.is_labels, .assumed = self->model.stored};
    order.source.level = level;
    opr_page_corner(&self->levels[level], page, order.first);
    if (!opr_full_header(self->volume)->streamed &&
        !(order.is_labels && opr_loses_labels(self->volume, self->kept)))
        order.held = opr_grid_retain(self->kept);
    return order;
}

static opr_status take_labels(opr_paged_grid *self, opr_brick *brick, opr_error *err)
{
    const opr_label_list *own = &brick->labels;
    uint16_t *indices = malloc(own->count * sizeof *indices), *voxels = brick->voxels;
    opr_status status = indices ? OPR_OK : opr_fail_memory(err, own->count, "the labels");
    for (size_t i = 0; i < own->count && status == OPR_OK; i++)
        status = opr_label_list_add(&self->labels, (double)own->labels[i], &indices[i], err);
    if (status == OPR_OK && !voxels)
        brick->range[0] = brick->range[1] = indices[(size_t)brick->range[0]];
    const size_t count = status == OPR_OK && voxels ? opr_brick_voxels(brick->order.bits) : 0;
    for (size_t i = 0; i < count; i++)
        voxels[i] = indices[voxels[i]];
    free(indices);
    return status;
}

opr_status opr_paged_grid_learn(opr_paged_grid *self, uint32_t page, opr_brick *brick,
                                bool *is_needed, opr_error *err)
{
    if (self->key.is_labels)
        OPR_TRY(take_labels(self, brick, err));
    opr_page_record *record = opr_page_table_edit(&self->levels[brick->order.source.level], page);
    record->range = (opr_range){(float)brick->range[0], (float)brick->range[1]};
    record->is_uniform = brick->is_uniform;
    record->shows = shows(self, record->range);
    record->has_failed = false;
    *is_needed = opr_page_is_absent(record);
    return OPR_OK;
}
