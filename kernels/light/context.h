// What the lighting models share: where a batch lies, and how light changes a colour.
#ifndef OPR_KERNELS_LIGHT_CONTEXT_H
#define OPR_KERNELS_LIGHT_CONTEXT_H

#include "kernels/volume/clip.h"

// A pair holds a quantity for the batch's first sample, and its change from one sample to the next.
typedef struct opr_shading_context {
    opr_vec3 direction;   // of the ray
    opr_vec3 face;        // the normal of the clipped face that the ray entered, towards the eye
    float face_weight[2]; // how far that normal replaces the gradient, before clamping to 0..1
    float outwards; // on an isosurface, the sign that turns the gradient to the side in view; or 0
    opr_vec3 texel[2]; // the position in the light volume's textures
    bool is_shadowed;  // for lamps, which serve instances with and without shadows
} opr_shading_context;

// The gradient says nothing about a face that clipping has exposed. So such a face has the plane's
// normal down to a depth of one spacing, which fades into the gradient by two.
OPR_KERNEL opr_shading_context opr_shading_context_of(const opr_illumination *light,
                                                      const opr_kernel_instance *instance,
                                                      unsigned features, const opr_path *path,
                                                      opr_segments at)
{
    const opr_vec3 zero = opr_vec(0, 0, 0);
    const opr_vec3 first = opr_point_at(path, at.start + 0.5F * (float)at.stride);
    opr_shading_context context = {path->direction, zero, {0, 0}, 0, {zero, zero}, false};
    if ((features & OPR_FEATURE_CLIPPED) && path->entry_plane) {
        const opr_plane *plane = &instance->planes[path->entry_plane];
        context.face = opr_scaled(plane->normal, -1);
        context.face_weight[0] = 2 - opr_plane_distance(plane, first);
        context.face_weight[1] = -opr_dot(plane->across, path->step) * (float)at.stride;
    }
    if (features & (OPR_FEATURE_SHADOWED | OPR_FEATURE_LAMPS)) {
        context.is_shadowed = instance->medium.features & OPR_FEATURE_SHADOWED;
        const opr_vec3 border = opr_vec(1, 1, 1);
        context.texel[0] = opr_along(opr_map(&instance->to_light, first), border, 1);
        context.texel[1] = opr_scaled(path->direction, light->texels_per_step * (float)at.stride);
    }
    return context;
}

OPR_KERNEL float opr_face_weight(const opr_shading_context *context, int i)
{
    return opr_saturated_fma(context->face_weight[1], (float)i, context->face_weight[0]);
}

// colour = colour x diffuse + highlight, up to white.
OPR_KERNEL void opr_apply_light(opr_batch *batch, int i, float diffuse, float highlight)
{
    batch->r[i] = opr_saturated_fma(batch->r[i], diffuse, highlight);
    batch->g[i] = opr_saturated_fma(batch->g[i], diffuse, highlight);
    batch->b[i] = opr_saturated_fma(batch->b[i], diffuse, highlight);
}

// specular x cosine^power
OPR_KERNEL float opr_highlight(const opr_transfer_table *table, float cosine)
{
    return table->specular * opr_exp2(opr_log2(cosine) * table->specular_power);
}

#endif
