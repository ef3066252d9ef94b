#include "render/outofcore/page_table.h"

#include <math.h>

enum { UPDATES_AT_ONCE = 1024 };

uint64_t opr_count_pages(const int64_t size[3], int bits)
{
    return (uint64_t)(OPR_PAGES_ALONG(size[0], bits) * OPR_PAGES_ALONG(size[1], bits) *
                      OPR_PAGES_ALONG(size[2], bits));
}

static size_t mark_words(uint64_t pages)
{
    return pages / OPR_MARKS_IN_WORD + 1;
}

uint64_t opr_page_table_bytes(const int64_t size[3], int bits)
{
    const uint64_t pages = opr_count_pages(size, bits);
    return pages > INT32_MAX ? UINT64_MAX
                             : pages * (sizeof(opr_page) + sizeof(uint32_t)) +
                                   mark_words(pages) * sizeof(uint32_t);
}

opr_status opr_page_table_open(opr_page_table *self, opr_device *device, opr_pool *pool,
                               opr_error *err)
{
    opr_field *field = &self->entry.field;
    const int64_t size[3] = {field->size[0], field->size[1], field->size[2]};
    const int bits = field->page_bits = pool->memory.bits;
    self->pool = pool;
    for (int axis = 0; axis < 3; axis++)
        self->counts[axis] = (uint32_t)OPR_PAGES_ALONG(size[axis], bits);
    self->count = (uint32_t)opr_count_pages(size, bits);
    OPR_TRY(device->ops->paging->allocate(device, opr_page_table_bytes(size, bits), &self->memory,
                                          err));
    self->marks = calloc(mark_words(self->count), sizeof *self->marks);
    self->records = self->marks ? calloc(self->count, sizeof *self->records) : NULL;
    if (!self->records)
        return opr_fail_memory(err, self->count * sizeof *self->records, "a page table");
    opr_page *pages = self->memory.memory;
    field->paging =
        (opr_paging){pages, (uint32_t *)(pages + self->count), pool->memory.cells.memory};
    device->ops->paging->connect(&pool->memory, field);
    return OPR_OK;
}

void opr_page_table_close(opr_page_table *self, opr_device *device)
{
    for (uint32_t next = self->first_known; next; next = self->records[next - 1].next_known)
        if (self->records[next - 1].slot)
            opr_pool_free(self->pool, self->records[next - 1].slot);
    device->ops->paging->release(device, &self->memory);
    free(self->records);
    free(self->marks);
    *self = (opr_page_table){0};
}

void opr_page_corner(const opr_page_table *self, uint32_t page, int out[3])
{
    for (int axis = 0; axis < 3; page /= self->counts[axis++])
        out[axis] = (int)(page % self->counts[axis] << self->entry.field.page_bits) - OPR_PAGE_LEAD;
}

opr_page_record *opr_page_table_edit(opr_page_table *self, uint32_t page)
{
    opr_page_record *record = &self->records[page];
    if (!record->is_known) {
        record->next_known = self->first_known;
        self->first_known = page + 1;
    }
    if (!record->is_dirty) {
        record->next_dirty = self->first_dirty;
        self->first_dirty = page + 1;
    }
    record->is_known = record->is_dirty = true;
    return record;
}

void opr_page_table_take_slot(opr_page_table *self, uint32_t page, uint32_t number)
{
    opr_slot *slot = &self->pool->slots[number];
    if (slot->table)
        opr_page_table_edit(slot->table, slot->page)->slot = 0;
    slot->table = self;
    slot->page = page;
    opr_page_table_edit(self, page)->slot = number;
}

// A page that shows nothing is as good as flat, at any of its values. That of a field with missing
// voxels must carry the mark of a valid one.
static float flat_value(const opr_cache_entry *entry, opr_range range)
{
    if (range.low > range.high)
        return NAN;
    float value = (float)((range.low - entry->units.offset) / entry->units.scale);
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~(uint32_t)entry->field.has_missing;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static opr_page_update update_of(const opr_page_table *self, uint32_t page)
{
    const opr_page_record *record = &self->records[page];
    const bool is_flat = record->is_uniform || !record->shows;
    const uint32_t slot = is_flat ? 0 : record->slot;
    const opr_index_box box = opr_slot_box(&self->pool->memory, slot);
    int at[3];
    opr_page_corner(self, page, at);
    const opr_vec3 shift = {(float)(box.first[0] + 1 - at[0]), (float)(box.first[1] + 1 - at[1]),
                            (float)(box.first[2] + 1 - at[2])};
    return (opr_page_update){{shift, is_flat ? flat_value(&self->entry, record->range) : 0},
                             page,
                             opr_page_is_absent(record) ? OPR_PAGE_ABSENT
                             : record->shows            ? OPR_PAGE_FLAT + slot
                                                        : OPR_PAGE_EMPTY};
}

opr_status opr_page_table_publish(opr_page_table *self, opr_device *device, opr_error *err)
{
    while (self->first_dirty) {
        opr_page_update updates[UPDATES_AT_ONCE];
        size_t count = 0;
        uint32_t next = self->first_dirty;
        for (; next && count < UPDATES_AT_ONCE; next = self->records[next - 1].next_dirty)
            updates[count++] = update_of(self, next - 1);
        OPR_TRY(device->ops->paging->update_pages(
            device, self->memory.memory, self->entry.field.paging.states, updates, count, err));
        for (size_t i = 0; i < count; i++)
            self->records[updates[i].index].is_dirty = false;
        self->first_dirty = next;
    }
    return OPR_OK;
}

opr_status opr_page_table_collect(opr_page_table *self, opr_device *device, opr_error *err)
{
    uint32_t *marks = self->entry.field.paging.states + self->count;
    const size_t bytes = mark_words(self->count) * sizeof *marks;
    OPR_TRY(device->ops->copy(device, self->marks, marks, bytes, err));
    return device->ops->paging->clear(device, marks, bytes, err);
}

uint32_t opr_next_marked(const opr_page_table *self, uint32_t page, uint32_t mark)
{
    const uint32_t in_each = 0x55555555U * mark;
    for (; page < self->count; page = (page / OPR_MARKS_IN_WORD + 1) * OPR_MARKS_IN_WORD) {
        const uint32_t ahead =
            (self->marks[page / OPR_MARKS_IN_WORD] & in_each) >> 2 * (page % OPR_MARKS_IN_WORD);
        if (ahead)
            return page + (uint32_t)__builtin_ctz(ahead) / 2;
    }
    return self->count;
}
