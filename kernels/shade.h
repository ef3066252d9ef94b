// Gradients and lighting.
#ifndef OPR_KERNELS_SHADE_H
#define OPR_KERNELS_SHADE_H

#include "kernels/vector.h"

// Central differences, one voxel each way, turned into a world gradient.
OPR_KERNEL opr_vec3 opr_gradient_from_values(const opr_field *field, unsigned variant, opr_vec3 at)
{
    const opr_vec3 p = opr_inside(field, at);
    const float x = opr_fetch_smooth(field, variant, opr_vec(p.x + 1, p.y, p.z)) -
                    opr_fetch_smooth(field, variant, opr_vec(p.x - 1, p.y, p.z));
    const float y = opr_fetch_smooth(field, variant, opr_vec(p.x, p.y + 1, p.z)) -
                    opr_fetch_smooth(field, variant, opr_vec(p.x, p.y - 1, p.z));
    const float z = opr_fetch_smooth(field, variant, opr_vec(p.x, p.y, p.z + 1)) -
                    opr_fetch_smooth(field, variant, opr_vec(p.x, p.y, p.z - 1));
    return opr_transform(field->to_gradient, opr_vec(x, y, z));
}

// Filtering and differencing commute, so stored gradients give the same result in one fetch.
OPR_KERNEL opr_vec3 opr_gradient(const opr_field *field, unsigned variant, opr_vec3 p)
{
#ifdef __CUDACC__
    if (variant & OPR_VARIANT_STORED_GRADIENTS)
        return opr_fetch_gradient(field, p);
#endif
    return opr_gradient_from_values(field, variant, p);
}

// Phong lighting from the eye, on both sides of a surface.
OPR_KERNEL opr_rgba opr_shade(const opr_look *look, opr_rgba color, opr_vec3 gradient,
                              opr_vec3 heading)
{
    // The small term leaves flat regions with ambient light alone, as VTK does. Beside an empty
    // voxel the cosine is NaN, which opr_min() turns into full light.
    const float cosine =
        fabsf(opr_dot(gradient, heading)) * opr_rsqrt(opr_dot(gradient, gradient) + 1e-12F);
    const float facing = opr_min(cosine, 1);
    const float diffuse = look->ambient + look->diffuse * facing;
    const float highlight =
        look->specular > 0 ? look->specular * opr_pow(facing, look->specular_power) : 0;
    return opr_color(opr_saturate(color.r * diffuse + highlight),
                     opr_saturate(color.g * diffuse + highlight),
                     opr_saturate(color.b * diffuse + highlight), color.a);
}

#endif
