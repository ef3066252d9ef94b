// One channel of one time point that is paged: the units of its bricks, which values show, and a
// page table for each level in use.
#ifndef OPR_RENDER_OUTOFCORE_PAGED_GRID_H
#define OPR_RENDER_OUTOFCORE_PAGED_GRID_H

#include "render/outofcore/brick.h"
#include "render/outofcore/page_table.h"

typedef struct opr_paged_grid {
    opr_grid_key key; // it names none while the grid is closed
    opr_part_source source;

    // Without voxels. Its `stored` ranges are what all bricks are assumed to lie in. For a pyramid
    // that is a guess from its summary, which is widened whenever a brick proves it wrong.
    opr_grid model;
    opr_label_list labels; // those met so far

    // The transfer functions that classify it. Colours and labels have none, and always show.
    opr_table_data *functions;
    int function_count;
    uint64_t functions_print;

    opr_pool *pool;
    opr_page_table levels[OPR_MAX_LEVELS];

    // Only during a render.
    const opr_volume *volume;
    opr_grid *kept; // what opr_volume_grid() gives
} opr_paged_grid;

// Begins a render, and opens the grid if it is closed.
opr_status opr_paged_grid_begin(opr_paged_grid *self, const opr_grid_need *need, opr_error *err);
void opr_paged_grid_end(opr_paged_grid *self);
void opr_paged_grid_close(opr_paged_grid *self, opr_device *device);

// Closes the page tables, and so gives up all its bricks.
void opr_paged_grid_flush(opr_paged_grid *self, opr_device *device);

// Finds anew which pages show, if the functions have changed. None at all stands for "always".
opr_status opr_paged_grid_classify(opr_paged_grid *self, const opr_transfer *const *functions,
                                   int count, opr_error *err);

// Opens a level's table if it is closed.
opr_status opr_paged_grid_level(opr_paged_grid *self, opr_device *device, int level,
                                opr_page_table **out, opr_error *err);

opr_brick_order opr_paged_grid_order(const opr_paged_grid *self, int level, uint32_t page);

// Notes a brick's range, and says whether the page still needs its voxels. Labels become indices
// into the grid's list.
opr_status opr_paged_grid_learn(opr_paged_grid *self, uint32_t page, opr_brick *brick,
                                bool *is_needed, opr_error *err);

// Flushes it, and assumes these ranges from now on.
opr_status opr_paged_grid_assume(opr_paged_grid *self, opr_device *device,
                                 const opr_value_ranges *ranges, opr_error *err);

// The assumed ranges, grown to hold those of a brick with room to spare.
opr_value_ranges opr_paged_grid_widened(const opr_paged_grid *self, const opr_value_ranges *found);

// In the form that opr_fold takes.
void opr_unite_ranges(const void *context, void *into, const void *next);

#endif
