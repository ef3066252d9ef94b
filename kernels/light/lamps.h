// Blinn-Phong lighting by the host's own lights, with or without the light volume's shadows:
//
//     colour x ambient + the sum of lamp x (colour x diffuse x n . l + specular x (n . h)^power)
#ifndef OPR_KERNELS_LIGHT_LAMPS_H
#define OPR_KERNELS_LIGHT_LAMPS_H

#include "kernels/light/shadowed.h"

// The light that a batch's samples send towards the eye.
typedef struct opr_radiance {
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN];
} opr_radiance;

// The batch has normals in the place of gradients.
OPR_KERNEL void opr_add_lamp(opr_lamp lamp, const opr_transfer_table *table,
                             const opr_shading_context *context, const opr_batch *batch,
                             const float visibility[OPR_SPAN], opr_radiance *sum)
{
    const opr_vec3 first = opr_along(context->texel[0], opr_vec(1, 1, 1), -1); // less the border
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 p = opr_along(first, context->texel[1], (float)i);
        const opr_vec3 way = opr_along(lamp.vector, p, -lamp.is_point), n = opr_gradient(batch, i);
        const float squared = opr_dot(way, way);
        const opr_vec3 l = opr_scaled(way, opr_rsqrt(squared + 1e-12F));
        const opr_vec3 h = opr_along(l, context->direction, -1);
        const float strength = visibility[i] / (1 + squared * lamp.per_falloff_squared);
        const float facing = opr_saturate(opr_dot(n, l));
        const float diffuse = strength * table->diffuse * (facing + opr_isotropic_share(n));
        // A highlight fades out where the surface turns away from the lamp.
        const float highlight =
            strength * opr_saturate(8 * facing) *
            opr_highlight(table, opr_saturate(opr_dot(n, h) * opr_rsqrt(opr_dot(h, h) + 1e-12F)));
        sum->r[i] += lamp.rgb.x * (batch->r[i] * diffuse + highlight);
        sum->g[i] += lamp.rgb.y * (batch->g[i] * diffuse + highlight);
        sum->b[i] += lamp.rgb.z * (batch->b[i] * diffuse + highlight);
    }
}

// Overwrites the batch's positions and gradients.
OPR_KERNEL void opr_shade_by_lamps(const opr_illumination *light, const opr_transfer_table *table,
                                   unsigned features, const opr_shading_context *context,
                                   opr_batch *batch)
{
    float seen[OPR_SPAN], seen_next[OPR_SPAN]; // the two visibilities of one texture
    opr_radiance sum;
    opr_find_normals(context, features, batch);
    opr_place_in_light_volume(context, batch);
    OPR_EACH_SAMPLE (i)
        seen[i] = seen_next[i] = 1;
    if (context->is_shadowed)
        opr_fetch_texels(&light->visibility[0], batch, seen, seen_next);
    OPR_EACH_SAMPLE (i) {
        sum.r[i] = batch->r[i] * light->ambient.x * table->ambient * seen[i];
        sum.g[i] = batch->g[i] * light->ambient.y * table->ambient * seen[i];
        sum.b[i] = batch->b[i] * light->ambient.z * table->ambient * seen[i];
    }
    OPR_ROLLED
    for (int k = 0; k < light->lamp_count; k++) {
        OPR_EACH_SAMPLE (i)
            seen[i] = seen_next[i];
        if (context->is_shadowed && k % 2)
            opr_fetch_texels(&light->visibility[k / 2 + 1], batch, seen, seen_next);
        opr_add_lamp(light->lamps[k], table, context, batch, seen, &sum);
    }
    OPR_EACH_SAMPLE (i) {
        batch->r[i] = opr_saturate(sum.r[i]);
        batch->g[i] = opr_saturate(sum.g[i]);
        batch->b[i] = opr_saturate(sum.b[i]);
    }
}

#endif
