// Lighting.
#ifndef OPR_KERNELS_SHADE_H
#define OPR_KERNELS_SHADE_H

#include "kernels/cut.h"

// Where a batch lies, as far as light is concerned. A pair holds a number for the first sample, and
// its change from one sample to the next.
typedef struct opr_setting {
    opr_vec3 heading;
    opr_vec3 face;       // the normal of a cut, towards the eye
    float face_share[2]; // how far that replaces the gradient, before it is clamped
    float outwards;      // on an isosurface, the sign that turns the gradient to the side in view
    opr_vec3 lamp[2];    // in the light's cloud
} opr_setting;

OPR_KERNEL opr_vec3 opr_towards_eye(opr_vec3 normal, opr_vec3 heading)
{
    return opr_scaled(normal, opr_dot(normal, heading) > 0 ? -1.0F : 1.0F);
}

// A cut face has the plane's normal down to one spacing, and the gradient's again from two.
OPR_KERNEL opr_setting opr_setting_of(const opr_frame *frame, const opr_part *part,
                                      unsigned variant, const opr_path *path, opr_segments at)
{
    const opr_vec3 zero = opr_vec(0, 0, 0), first = opr_first_middle(path, at);
    opr_setting setting = {path->heading, zero, {0, 0}, 0, {zero, zero}};
    if ((variant & OPR_VARIANT_EXTRAS) && path->cut) {
        const opr_plane *plane = &part->planes[path->cut];
        setting.face = opr_scaled(plane->normal, -1);
        setting.face_share[0] = 2 - opr_depth_behind(plane, first);
        setting.face_share[1] = -opr_dot(plane->across, path->step) * (float)at.stride;
    }
    if (variant & OPR_VARIANT_SHADOWED) {
        setting.lamp[0] = opr_along(opr_map(&part->to_lamp, first), opr_vec(1, 1, 1), 1);
        setting.lamp[1] =
            opr_scaled(path->heading, frame->light.texels_per_step * (float)at.stride);
    }
    return setting;
}

OPR_KERNEL float opr_face_share(const opr_setting *setting, int i)
{
    return opr_saturated_fma(setting->face_share[1], (float)i, setting->face_share[0]);
}

OPR_KERNEL void opr_apply_light(opr_batch *batch, int i, float diffuse, float highlight)
{
    batch->r[i] = opr_saturated_fma(batch->r[i], diffuse, highlight);
    batch->g[i] = opr_saturated_fma(batch->g[i], diffuse, highlight);
    batch->b[i] = opr_saturated_fma(batch->b[i], diffuse, highlight);
}

OPR_KERNEL float opr_highlight(const opr_look *look, float cosine)
{
    return look->specular * opr_exp2(opr_log2(cosine) * look->specular_power);
}

// Phong lighting from the eye, on both sides of a surface.
OPR_KERNEL void opr_shade_sample(const opr_look *look, const opr_setting *setting, bool glossy,
                                 bool cut, opr_batch *batch, int i)
{
    // The small term leaves flat regions with ambient light alone, as VTK does. Beside an empty
    // voxel the cosine is NaN, which opr_min() turns into full light.
    const float x = batch->gx[i], y = batch->gy[i], z = batch->gz[i];
    batch->steepness[i] = 1e-12F + x * x + y * y + z * z;
    const float per_length = opr_rsqrt(batch->steepness[i]);
    float facing = opr_min(fabsf(opr_dot(opr_vec(x, y, z), setting->heading)) * per_length, 1);
    if (cut)
        facing += opr_face_share(setting, i) *
                  (opr_saturate(-opr_dot(setting->face, setting->heading)) - facing);
    opr_apply_light(batch, i, look->ambient + look->diffuse * facing,
                    glossy ? opr_highlight(look, facing) : 0);
}

// Leaves normals that face the eye in place of the gradients. They are shorter than 1 where there
// is hardly any surface.
OPR_KERNEL void opr_find_normals(const opr_setting *setting, unsigned variant, opr_batch *batch)
{
    const float flat = 0.05F; // a gradient of this length gives half a surface
    const float by_eye = setting->outwards == 0;
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 g = opr_gradient(batch, i), h = setting->heading;
        batch->steepness[i] = opr_dot(g, g);
        const float size = opr_rsqrt(batch->steepness[i] + flat * flat);
        opr_vec3 n = opr_scaled(g, copysignf(size, setting->outwards - by_eye * opr_dot(g, h)));
        if (variant & OPR_VARIANT_EXTRAS)
            n = opr_along(n, opr_along(setting->face, n, -1), opr_face_share(setting, i));
        const bool known =
            ((variant & OPR_VARIANT_FINITE) != 0) | opr_is_finite(batch->steepness[i]);
        batch->gx[i] = known ? n.x : -h.x;
        batch->gy[i] = known ? n.y : -h.y;
        batch->gz[i] = known ? n.z : -h.z;
    }
}

// A dim sky all around, a fill from the eye that is occluded like the sky, and one light that casts
// shadows. What reaches a surface is looked up a little off it, clear of its own shadow.
OPR_KERNEL void opr_shade_in_shadows(const opr_light *light, const opr_look *look, unsigned variant,
                                     const opr_setting *setting, opr_batch *batch)
{
    const float lift_texels = 1.5F;
    float sky[OPR_SPAN], sun[OPR_SPAN], highlight[OPR_SPAN] = {0};
    opr_find_normals(setting, variant, batch);
    OPR_EACH_SAMPLE (i)
        opr_set_position(batch, i,
                         opr_along(opr_along(setting->lamp[0], setting->lamp[1], (float)i),
                                   opr_gradient(batch, i), lift_texels));
    opr_fetch_cloud(&light->reach, batch, sky, sun);

    if (variant & OPR_VARIANT_GLOSSY) {
        const opr_vec3 between = opr_along(light->direction, setting->heading, -1);
        const opr_vec3 halfway = opr_scaled(between, opr_rsqrt(opr_dot(between, between) + 1e-12F));
        OPR_EACH_SAMPLE (i)
            highlight[i] =
                sun[i] *
                opr_highlight(look, opr_saturate(opr_dot(opr_gradient(batch, i), halfway)));
    }
    OPR_EACH_SAMPLE (i) {
        const opr_vec3 n = opr_gradient(batch, i);
        const float fog = 0.6F - 0.6F * opr_dot(n, n); // takes light from any side
        const float facing = fog - opr_dot(n, setting->heading);
        const float sunny = fog + opr_saturate(opr_dot(n, light->direction));

        opr_apply_light(batch, i,
                        sky[i] * (0.75F * look->ambient + 0.35F * look->diffuse * facing) +
                            sun[i] * (0.25F * look->ambient + 0.75F * look->diffuse * sunny),
                        highlight[i]);
    }
}

// Fills in the steepness too. Under shadows it uses up the positions.
OPR_KERNEL void opr_shade(const opr_frame *frame, const opr_look *look, unsigned variant,
                          opr_setting setting, opr_batch *batch)
{
    // A loop for each case, so that the CPU chooses once for the batch.
    const bool cut = variant & OPR_VARIANT_EXTRAS;
    if (variant & OPR_VARIANT_SHADOWED) {
        opr_shade_in_shadows(&frame->light, look, variant, &setting, batch);
    } else if (variant & OPR_VARIANT_GLOSSY) { // NOLINT(bugprone-branch-clone): they differ
        OPR_EACH_SAMPLE (i)
            opr_shade_sample(look, &setting, true, cut, batch, i);
    } else {
        OPR_EACH_SAMPLE (i)
            opr_shade_sample(look, &setting, false, cut, batch, i);
    }
}

#endif
