// Tints: colours that come from the voxels or from a label map, not from the transfer function.
#ifndef OPR_KERNELS_VOLUME_TINT_H
#define OPR_KERNELS_VOLUME_TINT_H

#include "kernels/vector.h"

// With c the transfer function's colour, a sample's becomes c x untinted + rgb x brightness(c).
// That is linear in the tint, so an average projection can average tints and apply the result once.
typedef struct opr_tint {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], untinted[OPR_SPAN];
} opr_tint;

OPR_KERNEL float opr_brightness(float r, float g, float b)
{
    return opr_max(r, opr_max(g, b));
}

OPR_KERNEL void opr_fetch_color(const opr_attribute *attribute, bool decodes, const opr_batch *at,
                                float level[OPR_SPAN])
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_position(at, i));
    opr_fetch_values(&attribute->field, 0, &batch);
    OPR_EACH_SAMPLE (i)
        level[i] = opr_saturated_fma(batch.value[i], attribute->gain, attribute->bias);
    if (!decodes)
        return;
    OPR_EACH_SAMPLE (i) { // sRGB
        const float curved = opr_exp2(2.4F * opr_log2((level[i] + 0.055F) * (1 / 1.055F)));
        level[i] = level[i] > 0.04045F ? curved : level[i] * (1 / 12.92F);
    }
}

// A style's alpha is 1 for a label that changes nothing, 0 for one that takes the style's colour,
// and -1 for a hidden one.
// Labels are never interpolated, so none bleeds into another.
OPR_KERNEL void opr_apply_labels(const opr_kernel_instance *instance, const opr_batch *at,
                                 opr_tint *tint, float amounts[OPR_SPAN])
{
    const int *size = instance->labels.field.size;
    const opr_vec3 end = opr_vec((float)size[0], (float)size[1], (float)size[2]);
    const float gain = instance->labels.gain, bias = instance->labels.bias + 0.5F;
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_map(&instance->to_labels, opr_position(at, i)));
    opr_fetch_values(&instance->labels.field, 0, &batch);
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 p = opr_position(&batch, i), inset = opr_least(p, opr_along(end, p, -1));
        const bool inside = opr_min(inset.x, opr_min(inset.y, inset.z)) > -1e-3F;
        batch.entry[i] = (int)(batch.value[i] * gain + bias) & -(int)inside;
    }
    opr_fetch_styles(instance->styles, &batch);
    OPR_EACH_SAMPLE (i) {
        const float untinted = opr_max(batch.alpha[i], 0);
        const float level = tint->untinted[i] + opr_brightness(tint->r[i], tint->g[i], tint->b[i]);
        tint->r[i] = tint->r[i] * untinted + batch.r[i] * level;
        tint->g[i] = tint->g[i] * untinted + batch.g[i] * level;
        tint->b[i] = tint->b[i] * untinted + batch.b[i] * level;
        tint->untinted[i] *= untinted;
        amounts[i] = batch.alpha[i] < 0 ? 0 : amounts[i];
    }
}

// Sets to 0 the `amounts` of the samples that a label hides: their opacities, lengths or weights.
OPR_KERNEL void opr_find_tint(const opr_kernel_instance *instance, const opr_batch *at,
                              opr_tint *tint, float amounts[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        tint->r[i] = tint->g[i] = tint->b[i] = 0;
        tint->untinted[i] = instance->has_colors ? 0.0F : 1.0F;
    }
    if (instance->has_colors) {
        opr_fetch_color(&instance->colors[0], instance->decodes_colors, at, tint->r);
        opr_fetch_color(&instance->colors[1], instance->decodes_colors, at, tint->g);
        opr_fetch_color(&instance->colors[2], instance->decodes_colors, at, tint->b);
    }
    if (instance->styles)
        opr_apply_labels(instance, at, tint, amounts);
}

OPR_KERNEL void opr_apply_tint(const opr_tint *tint, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i) {
        const float level = opr_brightness(batch->r[i], batch->g[i], batch->b[i]);
        batch->r[i] = batch->r[i] * tint->untinted[i] + tint->r[i] * level;
        batch->g[i] = batch->g[i] * tint->untinted[i] + tint->g[i] * level;
        batch->b[i] = batch->b[i] * tint->untinted[i] + tint->b[i] * level;
    }
}

// Tints a classified batch, and makes its hidden samples transparent.
OPR_KERNEL void opr_tint_batch(const opr_kernel_instance *instance, unsigned features,
                               opr_batch *batch)
{
    if (features & OPR_FEATURE_TINTED) {
        opr_tint tint;
        opr_find_tint(instance, batch, &tint, batch->alpha);
        opr_apply_tint(&tint, batch);
    }
}

#endif
