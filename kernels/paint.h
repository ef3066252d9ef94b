// Colours that come from the voxels or from a label map, not from the transfer function.
#ifndef OPR_KERNELS_PAINT_H
#define OPR_KERNELS_PAINT_H

#include "kernels/vector.h"

// A sample's colour becomes the function's times `plain`, plus this one times the function's
// brightness. That is linear, so a projection can average it.
typedef struct opr_paint {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], plain[OPR_SPAN];
} opr_paint;

OPR_KERNEL float opr_brightness(float r, float g, float b)
{
    return opr_max(r, opr_max(g, b));
}

OPR_KERNEL void opr_fetch_color(const opr_source *source, const opr_batch *at,
                                float level[OPR_SPAN])
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_position(at, i));
    opr_fetch_values(&source->field, 0, &batch);
    OPR_EACH_SAMPLE (i)
        level[i] = opr_saturated_fma(batch.value[i], source->gain, source->bias);
}

// A style's alpha is 1 for a plain label, 0 for one that has its colour, and -1 for a hidden one.
// Labels are never interpolated, so none bleeds into another.
OPR_KERNEL void opr_apply_labels(const opr_part *part, const opr_batch *at, opr_paint *paint,
                                 float amounts[OPR_SPAN])
{
    const int *size = part->labels.field.size;
    const opr_vec3 end = opr_vec((float)size[0], (float)size[1], (float)size[2]);
    const float gain = part->labels.gain, bias = part->labels.bias + 0.5F;
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_map(&part->to_labels, opr_position(at, i)));
    opr_fetch_values(&part->labels.field, 0, &batch);
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 p = opr_position(&batch, i), inset = opr_least(p, opr_along(end, p, -1));
        const bool inside = opr_min(inset.x, opr_min(inset.y, inset.z)) > -1e-3F;
        batch.entry[i] = (int)(batch.value[i] * gain + bias) & -(int)inside;
    }
    opr_fetch_styles(part->styles, &batch);
    OPR_EACH_SAMPLE (i) {
        const float plain = opr_max(batch.alpha[i], 0);
        const float level = paint->plain[i] + opr_brightness(paint->r[i], paint->g[i], paint->b[i]);
        paint->r[i] = paint->r[i] * plain + batch.r[i] * level;
        paint->g[i] = paint->g[i] * plain + batch.g[i] * level;
        paint->b[i] = paint->b[i] * plain + batch.b[i] * level;
        paint->plain[i] *= plain;
        amounts[i] = batch.alpha[i] < 0 ? 0 : amounts[i];
    }
}

// Clears the `amounts` of samples that are hidden.
OPR_KERNEL void opr_find_paint(const opr_part *part, const opr_batch *at, opr_paint *paint,
                               float amounts[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        paint->r[i] = paint->g[i] = paint->b[i] = 0;
        paint->plain[i] = part->has_colors ? 0.0F : 1.0F;
    }
    if (part->has_colors) {
        opr_fetch_color(&part->colors[0], at, paint->r);
        opr_fetch_color(&part->colors[1], at, paint->g);
        opr_fetch_color(&part->colors[2], at, paint->b);
    }
    if (part->styles)
        opr_apply_labels(part, at, paint, amounts);
}

OPR_KERNEL void opr_apply_paint(const opr_paint *paint, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const float level = opr_brightness(batch->r[i], batch->g[i], batch->b[i]);
        batch->r[i] = batch->r[i] * paint->plain[i] + paint->r[i] * level;
        batch->g[i] = batch->g[i] * paint->plain[i] + paint->g[i] * level;
        batch->b[i] = batch->b[i] * paint->plain[i] + paint->b[i] * level;
    }
}

// Paints a classified batch, and makes its hidden samples transparent.
OPR_KERNEL void opr_paint_batch(const opr_part *part, unsigned variant, opr_batch *batch)
{
    if (variant & OPR_VARIANT_PAINTED) {
        opr_paint paint;
        opr_find_paint(part, batch, &paint, batch->alpha);
        opr_apply_paint(&paint, batch);
    }
}

#endif
