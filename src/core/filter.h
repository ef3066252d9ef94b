// A filter, reduced to the weights that its passes need.
#ifndef OPR_CORE_FILTER_H
#define OPR_CORE_FILTER_H

#include <opalray/opalray.h>

enum { OPR_FILTER_WEIGHTS = OPR_MAX_KERNEL_SIDE * OPR_MAX_KERNEL_SIDE };

// Kernels take a column's weights in runs of 3, 5 or 8.
static inline int opr_padded_rows(int rows)
{
    return rows <= 3 ? 3 : rows <= 5 ? 5 : (rows + 7) / 8 * 8;
}

struct opr_filter {
    uint64_t serial;
    int columns, rows;
    bool separable;
    bool keeps_alpha;
    float threshold, original_share; // as in opr_filter_pass

    // Padded columns, for pictures stored bottom row first and then for those stored top row
    // first. A separable filter has one column and then its row, as another column.
    float weights[2 * OPR_FILTER_WEIGHTS];
};

#endif
