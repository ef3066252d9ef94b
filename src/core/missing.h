// Finds which of a grid's values are missing, and the range of the rest.
#ifndef OPR_CORE_MISSING_H
#define OPR_CORE_MISSING_H

#include "core/grid.h"

// What a pass has seen of the stored values so far. The highest are kept negated, so that one piece
// of code serves both ends.
typedef struct opr_extremes {
    double stated[2]; // the values that the header calls missing; empty if there are none
    uint64_t stated_count, not_finite_count;
    struct opr_end {
        double value, next; // the most extreme of the others, and the one after it
        uint64_t count;     // of `value`
    } ends[2];
} opr_extremes;

opr_extremes opr_extremes_start(const opr_volume_params *header);

// The voxels must still be as they are stored.
void opr_extremes_add(opr_extremes *self, const opr_grid *slab);

// In the form that opr_fold takes.
void opr_extremes_merge(const void *context, void *into, const void *next);

opr_value_ranges opr_extremes_finish(const opr_extremes *self, const opr_volume_params *header);

// Wraps a whole frame, runs that pass over it, and fits the grid to the result.
opr_status opr_grid_create(const opr_volume_params *header, const void *voxels, void *owned,
                           opr_grid **out, opr_error *err);

// Whether a grid of this volume may become floats, in order to hold NaN.
static inline bool opr_states_missing(const opr_volume_params *header)
{
    return header->facts && header->facts->missing == OPR_MISSING_STATED;
}

#endif
