// Pre-integrated classification (Engel, Kraus and Ertl, "High-Quality Pre-Integrated Volume
// Rendering Using Hardware-Accelerated Pixel Shading", 2001).
//
// The value is taken to run linearly from a to b along a segment. With tau(v) the optical depth of
// one step at the value v, and c(v) its colour, the segment has
//
//     optical depth = 1 / (b - a) x integral of tau(v) dv
//     colour        = integral of tau(v) c(v) dv / integral of tau(v) dv
//
// from a to b, if attenuation within the segment is neglected. Each integral is the difference of
// two prefix sums, so no peak of the transfer function can fall between samples.
#ifndef OPR_KERNELS_CLASSIFY_PREINTEGRATE_H
#define OPR_KERNELS_CLASSIFY_PREINTEGRATE_H

#include "kernels/classify/table.h"

// Whether the function is transparent from the least to the greatest of `start` and the batch's
// values. Behind a thin peak, as inside a skin, many batches are.
OPR_KERNEL bool opr_spans_nothing(const opr_transfer_table *table, unsigned features, float start,
                                  const opr_batch *batch)
{
    float least = opr_min(start, FLT_MAX), greatest = opr_max(start, -FLT_MAX);
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        least = opr_min(batch->value[i], least);
        greatest = opr_max(batch->value[i], greatest);
    }
    int first[OPR_SPAN], end[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        first[i] = opr_nearest_entry(table, OPR_FEATURE_FINITE, least);
        end[i] = opr_nearest_entry(table, OPR_FEATURE_FINITE, greatest) + 1;
    }
    opr_batch sums;
    opr_fetch_sums(table, features, first, end, &sums);
    return !(sums.alpha[0] > 0);
}

// The batch's values are those at the segments' far ends, and `start` is that at the near end of
// the first. Gives each segment its colour, and its opacity for a length of `stride` steps.
OPR_KERNEL void opr_classify_segments(const opr_transfer_table *table, unsigned features,
                                      int stride, float start, opr_batch *batch)
{
    float near[OPR_SPAN], below[OPR_SPAN], above[OPR_SPAN], lengths[OPR_SPAN];
    int first[OPR_SPAN], end[OPR_SPAN];
    opr_shift_in(start, batch->value, near);
    OPR_EACH_SAMPLE (i) {
        // A segment with one end missing has the other end's value, for half of its length.
        const bool finite = features & OPR_FEATURE_FINITE;
        const bool has_near = finite | opr_is_finite(near[i]);
        const bool has_far = finite | opr_is_finite(batch->value[i]);
        const float first_value = has_near ? near[i] : batch->value[i];
        const float last_value = has_far ? batch->value[i] : near[i];
        lengths[i] = (has_near & has_far) ? (float)stride : (float)stride / 2;

        const int a = opr_nearest_entry(table, features, first_value);
        const int b = opr_nearest_entry(table, features, last_value);
        const bool empty = !(has_near | has_far);
        first[i] = empty ? 0 : opr_min_int(a, b);
        end[i] = empty ? 0 : opr_max_int(a, b) + 1;

        // Beyond the table, the function keeps the entry at that end. These are the numbers of
        // entries that the segment crosses out there.
        const float from = opr_table_position(table, first_value), last = OPR_TABLE_SIZE - 1;
        const float to = opr_table_position(table, last_value);
        below[i] = empty ? 0 : fabsf(opr_min(from, 0) - opr_min(to, 0));
        above[i] = empty ? 0 : fabsf(opr_max(from, last) - opr_max(to, last));
    }
    opr_fetch_sums(table, features, first, end, batch);
    const opr_rgba low = table->end_terms[0], high = table->end_terms[1];
    OPR_EACH_SAMPLE (i) {
        const float sum = batch->alpha[i] + below[i] * low.a + above[i] * high.a;
        const float per_sum = 1 / opr_max(sum, 1e-10F);
        batch->r[i] = (batch->r[i] + below[i] * low.r + above[i] * high.r) * per_sum;
        batch->g[i] = (batch->g[i] + below[i] * low.g + above[i] * high.g) * per_sum;
        batch->b[i] = (batch->b[i] + below[i] * low.b + above[i] * high.b) * per_sum;
        const float entries = opr_max((float)(end[i] - first[i]) + below[i] + above[i], 1);
        batch->alpha[i] =
            1 - opr_exp2(-sum / entries * (table->optical_depth_per_sum * lengths[i]));
    }
}

#endif
