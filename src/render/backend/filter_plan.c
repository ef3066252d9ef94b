#include "core/filter.h"
#include "render/backend/backend.h"

int opr_plan_filter(const opr_filter *filter, const float *weights, const void *source,
                    void *between, const opr_target *target, opr_filter_pass passes[2])
{
    const int rows = filter->rows;
    const opr_filter_pass whole = {
        .source = source,
        .pixels = target->pixels,
        .source_format = target->pixel_format,
        .pixel_format = target->pixel_format,
        .width = target->width,
        .height = target->height,
        .columns = filter->columns,
        .rows = rows,
        .anchor_x = filter->columns / 2,
        .anchor_y = target->top_row_first ? rows / 2 : rows - 1 - rows / 2,
        .weights = weights + (target->top_row_first ? OPR_FILTER_WEIGHTS : 0),
        .padded_rows = opr_padded_rows(rows),
        .threshold = filter->threshold,
        .original = filter->keeps_alpha ? source : NULL,
        .original_share = filter->original_share,
    };
    passes[0] = passes[1] = whole;
    if (!filter->separable)
        return 1;

    for (int i = 0; i < 2; i++) {
        passes[i].columns = 1;
        passes[i].anchor_x = 0;
        passes[i].transposed = true;
    }
    opr_filter_pass *down = &passes[0], *across = &passes[1];
    down->pixels = between;
    down->pixel_format = OPR_PIXEL_RGBA32F;
    down->original = NULL;

    across->source = between;
    across->source_format = OPR_PIXEL_RGBA32F;
    across->width = whole.height;
    across->height = whole.width;
    across->rows = whole.columns;
    across->anchor_y = whole.anchor_x;
    across->weights += whole.padded_rows;
    across->padded_rows = opr_padded_rows(whole.columns);
    across->threshold = 0;
    return 2;
}
