// The host's side of one level's page table: what is known of each page, and where its brick is.
#ifndef OPR_RENDER_OUTOFCORE_PAGE_TABLE_H
#define OPR_RENDER_OUTOFCORE_PAGE_TABLE_H

#include "render/cache_entry.h"
#include "render/outofcore/pool.h"

// A page's range outlasts its brick, so one that shows nothing is read once and takes no slot.
typedef struct opr_page_record {
    opr_range range;
    uint32_t slot;                   // 0 for none
    uint32_t next_known, next_dirty; // a page's index + 1, or 0 at the end of the list
    bool is_known : 1;               // it has a range
    bool is_uniform : 1;
    bool shows : 1; // some function gives a value in that range a part in the picture
    bool is_dirty : 1, is_pending : 1, has_failed : 1;
} opr_page_record;

typedef struct opr_page_table {
    opr_cache_entry entry; // as which instances see the level
    opr_pool *pool;
    uint32_t counts[3], count;
    opr_page_record *records; // NULL while it is closed
    uint32_t first_known, first_dirty;
    opr_buffer memory; // the back end's: pages, states and marks
    uint32_t *marks;   // as they were last collected
} opr_page_table;

// In the back end's memory, for a level of this size. It is UINT64_MAX for too many pages.
uint64_t opr_page_table_bytes(const int64_t size[3], int bits);
uint64_t opr_count_pages(const int64_t size[3], int bits);

// The entry must have its sizes and units. All pages begin absent. Close it even if this fails.
opr_status opr_page_table_open(opr_page_table *self, opr_device *device, opr_pool *pool,
                               opr_error *err);
void opr_page_table_close(opr_page_table *self, opr_device *device);

// The page's first voxel.
void opr_page_corner(const opr_page_table *self, uint32_t page, int out[3]);

// Whether a ray would stall at it.
static inline bool opr_page_is_absent(const opr_page_record *record)
{
    return !record->is_known || (record->shows && !record->is_uniform && !record->slot);
}

// Gives the record to change, which then counts as known.
opr_page_record *opr_page_table_edit(opr_page_table *self, uint32_t page);

// Takes a slot for a page, from whichever page has it.
void opr_page_table_take_slot(opr_page_table *self, uint32_t page, uint32_t number);

// Hands the changes to the back end. This must come between a change and the next walk.
opr_status opr_page_table_publish(opr_page_table *self, opr_device *device, opr_error *err);

// Fetches the marks that rays have left, and clears them.
opr_status opr_page_table_collect(opr_page_table *self, opr_device *device, opr_error *err);

// The first page from `page` on that has a mark, or `count`.
uint32_t opr_next_marked(const opr_page_table *self, uint32_t page, uint32_t mark);

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define OPR_EACH_MARKED(page, table, mark)                                                         \
    for (uint32_t page = opr_next_marked(table, 0, mark); page < (table)->count;                   \
         page = opr_next_marked(table, page + 1, mark))
// NOLINTEND(bugprone-macro-parentheses)

#endif
