// Lighting with ambient occlusion and shadows, which it looks up in the light volume.
//
// There are three lights: an ambient one, a weak headlight that is occluded like it, and a
// directional light that casts shadows. docs/picture.md has the formula.
#ifndef OPR_KERNELS_LIGHT_SHADOWED_H
#define OPR_KERNELS_LIGHT_SHADOWED_H

#include "kernels/light/context.h"

// Replaces the gradients by normals that face the eye. Where the gradient is too weak to define a
// surface, the normal shrinks towards zero.
OPR_KERNEL void opr_find_normals(const opr_shading_context *context, unsigned features,
                                 opr_batch *batch)
{
    const float weak = 0.05F; // a gradient of this magnitude gives a squared length of one half
    const float by_eye = context->outwards == 0;
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 g = opr_gradient(batch, i), d = context->direction;
        batch->gradient_squared[i] = opr_dot(g, g);
        const float size = opr_rsqrt(batch->gradient_squared[i] + weak * weak);
        opr_vec3 n = opr_scaled(g, copysignf(size, context->outwards - by_eye * opr_dot(g, d)));
        if (features & OPR_FEATURE_CLIPPED)
            n = opr_along(n, opr_along(context->face, n, -1), opr_face_weight(context, i));
        const bool known =
            ((features & OPR_FEATURE_FINITE) != 0) | opr_is_finite(batch->gradient_squared[i]);
        batch->gx[i] = known ? n.x : -d.x;
        batch->gy[i] = known ? n.y : -d.y;
        batch->gz[i] = known ? n.z : -d.z;
    }
}

// As far as a sample has no surface, it scatters light from any side, like fog.
OPR_KERNEL float opr_isotropic_share(opr_vec3 normal)
{
    return 0.6F - 0.6F * opr_dot(normal, normal);
}

// Visibility is looked up a little way along the normal, or a surface would shadow itself.
OPR_KERNEL void opr_place_in_light_volume(const opr_shading_context *context, opr_batch *batch)
{
    const float bias_texels = 1.5F;
    OPR_EACH_SAMPLE (i)
        opr_set_position(batch, i,
                         opr_along(opr_along(context->texel[0], context->texel[1], (float)i),
                                   opr_gradient(batch, i), bias_texels));
}

// Overwrites the batch's positions and gradients.
OPR_KERNEL void opr_shade_in_shadows(const opr_illumination *light, const opr_transfer_table *table,
                                     unsigned features, const opr_shading_context *context,
                                     opr_batch *batch)
{
    const opr_vec3 towards = light->lamps[0].vector;
    float ambient[OPR_SPAN], direct[OPR_SPAN], highlight[OPR_SPAN] = {0};
    opr_find_normals(context, features, batch);
    opr_place_in_light_volume(context, batch);
    opr_fetch_texels(&light->visibility[0], batch, ambient, direct);

    if (features & OPR_FEATURE_SPECULAR) {
        const opr_vec3 between = opr_along(towards, context->direction, -1);
        const opr_vec3 halfway = opr_scaled(between, opr_rsqrt(opr_dot(between, between) + 1e-12F));
        OPR_EACH_SAMPLE (i)
            highlight[i] =
                direct[i] *
                opr_highlight(table, opr_saturate(opr_dot(opr_gradient(batch, i), halfway)));
    }
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 n = opr_gradient(batch, i);
        const float isotropic = opr_isotropic_share(n);
        const float to_eye = isotropic - opr_dot(n, context->direction);
        const float to_light = isotropic + opr_saturate(opr_dot(n, towards));

        opr_apply_light(batch, i,
                        ambient[i] * (0.75F * table->ambient + 0.35F * table->diffuse * to_eye) +
                            direct[i] *
                                (0.25F * table->ambient + 0.75F * table->diffuse * to_light),
                        highlight[i]);
    }
}

#endif
