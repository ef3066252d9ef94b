// Post-classification: from interpolated values to colours and opacities, by the transfer table.
#ifndef OPR_KERNELS_CLASSIFY_TABLE_H
#define OPR_KERNELS_CLASSIFY_TABLE_H

#include "kernels/vector.h"

// What is not finite stays so.
OPR_KERNEL float opr_logarithm_of(const opr_transfer_table *table, float value)
{
    const float logarithm = opr_log2(opr_max(value * table->log_gain + table->log_bias, FLT_MIN));
    return opr_is_finite(value) ? logarithm : value;
}

// For a logarithmic table, replaces the values by their logarithms.
OPR_KERNEL void opr_to_table_scale(const opr_transfer_table *table, unsigned features,
                                   opr_batch *batch)
{
    if (features & OPR_FEATURE_LOGARITHMIC) {
        OPR_EACH_SAMPLE (i)
            batch->value[i] = opr_logarithm_of(table, batch->value[i]);
    }
}

// A value's position in entries. It may lie beyond either end of the table.
OPR_KERNEL float opr_table_position(const opr_transfer_table *table, float value)
{
    return opr_clamp((value - table->origin) * table->scale + 1, -1e15F, 1e15F);
}

// The same, clamped to the table and in fixed point: the low 15 bits count eighths of an entry, and
// the higher ones mean nothing.
OPR_KERNEL uint32_t opr_fixed_position(const opr_transfer_table *table, float value)
{
    const float last = OPR_TABLE_SIZE - 1;
    const float share = opr_saturated_fma(value - table->origin, table->scale / last, 1 / last);
    // Adding 2^20 leaves the eighths in a float's low bits, with no slow conversion.
    return opr_bits_of(share * last + 0x1p20F);
}

// Sends NaN and infinity to the transparent entry.
OPR_KERNEL uint32_t opr_fixed_position_of_any(const opr_transfer_table *table, unsigned features,
                                              float value)
{
    const uint32_t position = opr_fixed_position(table, value);
    const bool finite = ((features & OPR_FEATURE_FINITE) != 0) | opr_is_finite(value);
    return finite ? position : OPR_TABLE_EMPTY * 8;
}

OPR_KERNEL int opr_entry_below(uint32_t position)
{
    return (int)(position / 8 % OPR_TABLE_ENTRIES);
}

OPR_KERNEL int opr_entry_above(uint32_t position)
{
    return opr_entry_below(position + 7);
}

OPR_KERNEL int opr_nearest_entry(const opr_transfer_table *table, unsigned features, float value)
{
    return opr_entry_below(opr_fixed_position_of_any(table, features, value) + 4);
}

// True only if `value` and all of the batch's values lie below the table's first visible entry.
OPR_KERNEL bool opr_all_below_visible(const opr_transfer_table *table, const opr_batch *batch,
                                      float value)
{
    float greatest = opr_max(value, -FLT_MAX);
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        greatest = opr_max(batch->value[i], greatest);
    return opr_entry_above(opr_fixed_position(table, greatest)) < table->first_visible;
}

// Gives each sample its colour, and the opacity of a segment of `stride` steps, which is 1 or 2.
//
// Interpolating between entries would take two lookups a sample. Error diffusion takes one: each
// sample rounds down to a whole entry and hands the remainder on to the next, so the batch's mean
// position is right, and compositing averages the samples anyway.
OPR_KERNEL void opr_classify_points(const opr_transfer_table *table, unsigned features, int stride,
                                    opr_batch *batch)
{
    uint32_t positions[OPR_SPAN], diffused = 4;
    OPR_EACH_SAMPLE (i)
        positions[i] = opr_fixed_position_of_any(table, features, batch->value[i]);
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        diffused = positions[i] + diffused % 8;
        batch->entry[i] = opr_entry_below(diffused);
    }
    opr_fetch_entries(table, features, batch);
    OPR_EACH_SAMPLE (i) // opacity correction: 1 - (1 - alpha)^2 = alpha (2 - alpha)
        batch->alpha[i] *= (float)stride - (float)(stride - 1) * batch->alpha[i];
}

#endif
