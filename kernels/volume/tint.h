// Tints: colours that come from the voxels or from a label map, not from the transfer function.
#ifndef OPR_KERNELS_VOLUME_TINT_H
#define OPR_KERNELS_VOLUME_TINT_H

#include "kernels/vector.h"

// With c the transfer function's colour, a sample's becomes c x untinted + rgb x brightness(c).
// That is linear in the tint, so an average projection can average tints and apply the result once.
typedef struct opr_tint {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], untinted[OPR_SPAN];
} opr_tint;

OPR_KERNEL opr_rgba opr_tint_of(const opr_tint *tint, int i)
{
    return opr_color(tint->r[i], tint->g[i], tint->b[i], tint->untinted[i]);
}

OPR_KERNEL float opr_brightness(float r, float g, float b)
{
    return opr_max(r, opr_max(g, b));
}

OPR_KERNEL void opr_fetch_color(const opr_attribute *attribute, unsigned features, bool decodes,
                                const opr_batch *at, float level[OPR_SPAN])
{
    opr_batch batch;
    OPR_EACH_SAMPLE (i)
        opr_set_position(&batch, i, opr_position(at, i));
    opr_fetch_values(&attribute->field, features & OPR_FEATURE_PAGED, &batch);
    OPR_EACH_SAMPLE (i)
        level[i] = opr_saturated_fma(batch.value[i], attribute->gain, attribute->bias);
    if (!decodes)
        return;
    OPR_EACH_SAMPLE (i) { // sRGB
        const float curved = opr_exp2(2.4F * opr_log2((level[i] + 0.055F) * (1 / 1.055F)));
        level[i] = level[i] > 0.04045F ? curved : level[i] * (1 / 12.92F);
    }
}

OPR_KERNEL bool opr_is_on_labels(const opr_field *labels, opr_vec3 p)
{
    const int *size = labels->size;
    const opr_vec3 half = opr_vec((float)size[0] / 2, (float)size[1] / 2, (float)size[2] / 2);
    const opr_vec3 reach = opr_along(half, opr_vec(1, 1, 1), 1e-3F), q = opr_along(p, half, -1);
    return (fabsf(q.x) < reach.x) & (fabsf(q.y) < reach.y) & (fabsf(q.z) < reach.z);
}

// Gives each sample its label's style, as a colour and an alpha. That is 1 for a label that changes
// nothing, 0 for one that takes the style's colour, and -1 for a hidden one. Labels are never
// interpolated, so none bleeds into another. `is_even` promises evenly spaced samples.
OPR_KERNEL void opr_find_styles(const opr_labelling *labelling, unsigned features,
                                const opr_batch *at, bool is_even, opr_batch *styles)
{
    const opr_attribute *labels = &labelling->labels;
    const opr_vec3 first = opr_map(&labelling->to_labels, opr_position(at, 0));
    const opr_vec3 last = opr_map(&labelling->to_labels, opr_position(at, OPR_SPAN - 1));
    const opr_vec3 step = opr_scaled(opr_along(last, first, -1), 1.0F / (OPR_SPAN - 1));
    OPR_EACH_SAMPLE (i)
        opr_set_position(styles, i,
                         is_even ? opr_along(first, step, (float)i)
                                 : opr_map(&labelling->to_labels, opr_position(at, i)));
    opr_fetch_values(&labels->field, features & OPR_FEATURE_PAGED, styles);
    OPR_EACH_SAMPLE (i)
        styles->entry[i] = (int)(styles->value[i] * labels->gain + (labels->bias + 0.5F));
    if (!((int)opr_is_on_labels(&labels->field, first) &
          (int)opr_is_on_labels(&labels->field, last))) {
        OPR_EACH_SAMPLE (i)
            styles->entry[i] &= -(int)opr_is_on_labels(&labels->field, opr_position(styles, i));
    }
    opr_fetch_styles(labelling->styles, styles);
}

// Sets to 0 the `amounts` of the samples that a label hides: their opacities, lengths or weights.
OPR_KERNEL void opr_find_tint(const opr_kernel_instance *instance, unsigned features,
                              const opr_batch *at, opr_tint *tint, float amounts[OPR_SPAN])
{
    OPR_EACH_SAMPLE (i) {
        tint->r[i] = tint->g[i] = tint->b[i] = 0;
        tint->untinted[i] = instance->has_colors ? 0.0F : 1.0F;
    }
    if (instance->has_colors) {
        opr_fetch_color(&instance->colors[0], features, instance->decodes_colors, at, tint->r);
        opr_fetch_color(&instance->colors[1], features, instance->decodes_colors, at, tint->g);
        opr_fetch_color(&instance->colors[2], features, instance->decodes_colors, at, tint->b);
    }
    if (!instance->labelling.styles)
        return;
    opr_batch styles;
    opr_find_styles(&instance->labelling, features, at, false, &styles);
    OPR_EACH_SAMPLE (i) {
        const float untinted = opr_max(styles.alpha[i], 0);
        const float level = tint->untinted[i] + opr_brightness(tint->r[i], tint->g[i], tint->b[i]);
        tint->r[i] = tint->r[i] * untinted + styles.r[i] * level;
        tint->g[i] = tint->g[i] * untinted + styles.g[i] * level;
        tint->b[i] = tint->b[i] * untinted + styles.b[i] * level;
        tint->untinted[i] *= untinted;
        amounts[i] = styles.alpha[i] < 0 ? 0 : amounts[i];
    }
}

OPR_KERNEL void opr_tint_sample(opr_rgba tint, opr_batch *batch, int i)
{
    const float level = opr_brightness(batch->r[i], batch->g[i], batch->b[i]);
    batch->r[i] = batch->r[i] * tint.a + tint.r * level;
    batch->g[i] = batch->g[i] * tint.a + tint.g * level;
    batch->b[i] = batch->b[i] * tint.a + tint.b * level;
}

OPR_KERNEL void opr_apply_tint(const opr_tint *tint, opr_batch *batch)
{
    OPR_EACH_SAMPLE (i)
        opr_tint_sample(opr_tint_of(tint, i), batch, i);
}

// Tints a classified batch, and makes its hidden samples transparent. Without the voxels' own
// colours, a label's style is the tint.
OPR_KERNEL void opr_tint_batch(const opr_kernel_instance *instance, const opr_labelling *labelling,
                               unsigned features, bool is_even, opr_batch *batch)
{
    if (features & OPR_FEATURE_COLORED) {
        opr_tint tint;
        opr_find_tint(instance, features, batch, &tint, batch->alpha);
        opr_apply_tint(&tint, batch);
    } else if (features & OPR_FEATURE_TINTED) {
        opr_batch styles;
        opr_find_styles(labelling, features, batch, is_even, &styles);
        OPR_EACH_SAMPLE (i) {
            opr_tint_sample(
                opr_color(styles.r[i], styles.g[i], styles.b[i], opr_max(styles.alpha[i], 0)),
                batch, i);
            batch->alpha[i] = styles.alpha[i] < 0 ? 0 : batch->alpha[i];
        }
    }
}

#endif
