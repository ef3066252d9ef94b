// From a batch's values to its colours, and the opacities of segments `stride` steps long.
#ifndef OPR_KERNELS_CLASSIFY_H
#define OPR_KERNELS_CLASSIFY_H

#include "kernels/vector.h"

// For a logarithmic table. What is not finite stays so.
OPR_KERNEL float opr_logarithm_of(const opr_look *look, float value)
{
    const float logarithm = opr_log2(opr_max(value * look->log_gain + look->log_bias, FLT_MIN));
    return opr_is_finite(value) ? logarithm : value;
}

// Takes a batch's values to the scale of the table.
OPR_KERNEL void opr_scale_values(const opr_look *look, unsigned variant, opr_batch *batch)
{
    if (variant & OPR_VARIANT_LOGARITHMIC) {
        OPR_EACH_SAMPLE (i)
            batch->value[i] = opr_logarithm_of(look, batch->value[i]);
    }
}

// A place in the table counts eighths of an entry. Only its low 15 bits count.
OPR_KERNEL uint32_t opr_place_of(const opr_look *look, float value)
{
    const float last = OPR_TABLE_SIZE - 1;
    const float share = opr_saturated_fma(value - look->origin, look->scale / last, 1 / last);
    // Adding 2^20 leaves the eighths in a float's low bits, with no slow conversion.
    return opr_bits_of(share * last + 0x1p20F);
}

OPR_KERNEL uint32_t opr_place_of_any(const opr_look *look, unsigned variant, float value)
{
    const uint32_t place = opr_place_of(look, value);
    const bool finite = ((variant & OPR_VARIANT_FINITE) != 0) | opr_is_finite(value);
    return finite ? place : OPR_TABLE_EMPTY * 8;
}

OPR_KERNEL int opr_entry_below(uint32_t place)
{
    return (int)(place / 8 % OPR_TABLE_ENTRIES);
}

OPR_KERNEL int opr_entry_above(uint32_t place)
{
    return opr_entry_below(place + 7);
}

OPR_KERNEL int opr_nearest_entry(const opr_look *look, unsigned variant, float value)
{
    return opr_entry_below(opr_place_of_any(look, variant, value) + 4);
}

// True only if `value` and all of the batch's lie below the function's visible part.
OPR_KERNEL bool opr_all_below(const opr_look *look, const opr_batch *batch, float value)
{
    float greatest = opr_max(value, -FLT_MAX);
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        greatest = opr_max(batch->value[i], greatest);
    return opr_entry_above(opr_place_of(look, greatest)) < look->first_visible;
}

// Each sample takes a whole entry and hands the remainder on to the next. Over a batch that is as
// good as interpolating between entries, at half the lookups.
OPR_KERNEL void opr_classify_points(const opr_look *look, unsigned variant, int stride,
                                    opr_batch *batch)
{
    uint32_t places[OPR_SPAN], carried = 4;
    OPR_EACH_SAMPLE (i)
        places[i] = opr_place_of_any(look, variant, batch->value[i]);
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++) {
        carried = places[i] + carried % 8;
        batch->entry[i] = opr_entry_below(carried);
    }
    opr_fetch_entries(look, variant, batch);
    OPR_EACH_SAMPLE (i) // 1 - (1 - alpha)^stride, for a stride of 1 or 2
        batch->alpha[i] *= (float)stride - (float)(stride - 1) * batch->alpha[i];
}

// In entries, with no regard for the table's ends.
OPR_KERNEL float opr_position_of(const opr_look *look, float value)
{
    return opr_clamp((value - look->origin) * look->scale + 1, -1e15F, 1e15F);
}

// Pre-integration. The values are those at the segments' far ends, and `start` is that at the near
// end of the first. A segment gets the mean of the function between its ends, so no feature can
// fall between samples.
OPR_KERNEL void opr_classify_segments(const opr_look *look, unsigned variant, int stride,
                                      float start, opr_batch *batch)
{
    float near[OPR_SPAN], below[OPR_SPAN], above[OPR_SPAN];
    int first[OPR_SPAN], end[OPR_SPAN];
    opr_shift_in(start, batch->value, near);
    OPR_EACH_SAMPLE (i) {
        const int a = opr_nearest_entry(look, variant, near[i]);
        const int b = opr_nearest_entry(look, variant, batch->value[i]);
        const bool empty = !(variant & OPR_VARIANT_FINITE) & (opr_max_int(a, b) == OPR_TABLE_EMPTY);
        first[i] = empty ? 0 : opr_min_int(a, b);
        end[i] = empty ? 0 : opr_max_int(a, b) + 1;

        // Beyond the table, the function keeps the entry at that end.
        const float from = opr_position_of(look, near[i]), last = OPR_TABLE_SIZE - 1;
        const float to = opr_position_of(look, batch->value[i]);
        below[i] = empty ? 0 : fabsf(opr_min(from, 0) - opr_min(to, 0));
        above[i] = empty ? 0 : fabsf(opr_max(from, last) - opr_max(to, last));
    }
    opr_fetch_sums(look, variant, first, end, batch);
    const opr_rgba low = look->end_terms[0], high = look->end_terms[1];
    OPR_EACH_SAMPLE (i) {
        const float sum = batch->alpha[i] + below[i] * low.a + above[i] * high.a;
        const float per_sum = 1 / opr_max(sum, 1e-10F);
        batch->r[i] = (batch->r[i] + below[i] * low.r + above[i] * high.r) * per_sum;
        batch->g[i] = (batch->g[i] + below[i] * low.g + above[i] * high.g) * per_sum;
        batch->b[i] = (batch->b[i] + below[i] * low.b + above[i] * high.b) * per_sum;
        const float entries = opr_max((float)(end[i] - first[i]) + below[i] + above[i], 1);
        batch->alpha[i] =
            1 - opr_exp2(-sum / entries * (look->extinction_per_unit * (float)stride));
    }
}

// How many times an opacity halves the light.
OPR_KERNEL float opr_halvings(float opacity)
{
    return -opr_max(opr_log2(1 - opacity), -127);
}

// Beer-Lambert: the opacity of a path some `times` as long as one that has `opacity`.
OPR_KERNEL float opr_opacity_over(float opacity, float times)
{
    return 1 - opr_exp2(-opr_halvings(opacity) * times);
}

// A gradient that is not finite borders on an empty voxel, so it counts as the steepest.
OPR_KERNEL float opr_gradient_factor(const opr_look *look, float steepness)
{
    const float place = sqrtf(steepness) * look->gradient_scale + 0.5F;
    return look->by_gradient[(int)opr_min(place, OPR_GRADIENT_TABLE_SIZE - 1)];
}

// Scales the opacity per unit length by the factor for each steepness.
OPR_KERNEL void opr_weigh_by_gradient(const opr_look *look, int stride, opr_batch *batch)
{
    const float units = look->units_per_step * (float)stride;
    OPR_EACH_SAMPLE (i) {
        const float factor = opr_gradient_factor(look, batch->steepness[i]);
        batch->alpha[i] =
            opr_opacity_over(opr_opacity_over(batch->alpha[i], 1 / units) * factor, units);
    }
}

#endif
