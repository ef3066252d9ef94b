// Blinn-Phong lighting by a headlight, on both sides of a surface.
//
// The light is at the eye, so the light, view and halfway vectors coincide. One cosine, f = |n .
// v|, then gives all terms: colour x (ambient + diffuse x f) + specular x f^power.
#ifndef OPR_KERNELS_LIGHT_PHONG_H
#define OPR_KERNELS_LIGHT_PHONG_H

#include "kernels/light/context.h"

// The small term leaves flat regions with ambient light alone, as VTK does.
OPR_KERNEL float opr_gradient_squared(opr_vec3 g)
{
    return 1e-12F + g.x * g.x + g.y * g.y + g.z * g.z;
}

// A missing sample's gradient may be NaN, which opr_min() keeps out of the colour.
OPR_KERNEL float opr_headlight_cosine(opr_vec3 gradient, opr_vec3 direction)
{
    const float per_length = opr_rsqrt(opr_gradient_squared(gradient));
    return opr_min(fabsf(opr_dot(gradient, direction)) * per_length, 1);
}

OPR_KERNEL void opr_phong_sample(const opr_transfer_table *table,
                                 const opr_shading_context *context, bool specular, bool clipped,
                                 opr_batch *batch, int i)
{
    batch->gradient_squared[i] = opr_gradient_squared(opr_gradient(batch, i));
    float cosine = opr_headlight_cosine(opr_gradient(batch, i), context->direction);
    if (clipped)
        cosine += opr_face_weight(context, i) *
                  (opr_saturate(-opr_dot(context->face, context->direction)) - cosine);
    opr_apply_light(batch, i, table->ambient + table->diffuse * cosine,
                    specular ? opr_highlight(table, cosine) : 0);
}

#endif
