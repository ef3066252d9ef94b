// Builds the light volume that shadowed.h looks up, one texel of a coarse grid at a time.
//
// Whenever the volumes change, their density is sampled and averaged into a mipmap, and ambient
// occlusion is computed from it. Each frame then adds the shadow of each lamp. Both are
// the transmittance 2^-tau along cones. A cone takes a batch of samples on each level of the mipmap
// in turn, so shadows soften with distance and nothing is random (after Crassin and others,
// "Interactive Indirect Illumination Using Voxel Cone Tracing", 2011).
#ifndef OPR_KERNELS_LIGHT_LIGHT_VOLUME_H
#define OPR_KERNELS_LIGHT_LIGHT_VOLUME_H

#include "kernels/classify/opacity.h"
#include "kernels/classify/table.h"
#include "kernels/volume/clip.h"
#include "kernels/volume/sample.h"
#include "kernels/volume/tint.h"

// The optical depth across a texel at a density of 1. More would harden the shadows' edges.
#define OPR_MAX_TEXEL_TAU 2.5F

enum {
    OPR_AMBIENT_CONES = 14,
    OPR_AMBIENT_LEVELS = 3,
    OPR_FAR_FROM_MEDIUM = UINT16_MAX, // as ambient visibility: no sample will read this texel
};

OPR_KERNEL uint32_t opr_texel_of(float first, float second)
{
    return (uint32_t)opr_floor(opr_saturate(first) * UINT16_MAX + 0.5F) |
           (uint32_t)opr_floor(opr_saturate(second) * UINT16_MAX + 0.5F) << 16;
}

// In light space.
OPR_KERNEL opr_vec3 opr_texel_centre(int x, int y, int z)
{
    return opr_vec((float)x - 0.5F, (float)y - 0.5F, (float)z - 0.5F);
}

OPR_KERNEL opr_vec3 opr_corner(opr_vec3 centre, float radius, int i)
{
    return opr_along(centre, opr_vec(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1), radius);
}

OPR_KERNEL float opr_sum(const float numbers[OPR_SPAN])
{
    float sum = 0;
    OPR_UNROLL
    for (int i = 0; i < OPR_SPAN; i++)
        sum += numbers[i];
    return sum;
}

// An opaque isosurface counts as a solid. A translucent one counts as a shell, in the texels that
// it passes through: those with corners on both sides of it.
OPR_KERNEL void opr_add_isosurfaces(const opr_kernel_instance *instance, const opr_batch *batch,
                                    const float kept[OPR_SPAN], float tau[OPR_SPAN])
{
    OPR_ROLLED
    for (int l = 0; l < instance->isovalue_count; l++) {
        const opr_isovalue isovalue = instance->isovalues[l];
        float inside[OPR_SPAN];
        const float side = l < instance->empty_band ? -1.0F : 1.0F;
        OPR_EACH_SAMPLE (i)
            inside[i] =
                batch->value[i] * instance->sign * side >= isovalue.value * side ? kept[i] : 0;
        const float share = opr_sum(inside) / OPR_SPAN;
        const float shell = 4 * share * (1 - share) * opr_optical_depth(isovalue.opacity);
        OPR_EACH_SAMPLE (i)
            tau[i] += isovalue.opacity < 1 ? shell : inside[i] * OPR_MAX_TEXEL_TAU;
    }
}

// Adds one instance's optical depth across a texel, at eight places in the texel.
OPR_KERNEL void opr_add_density(const opr_kernel_instance *instance, opr_vec3 centre,
                                float tau[OPR_SPAN])
{
    const opr_transfer_table *table = &instance->medium.table;
    const bool is_iso = instance->medium.features & OPR_FEATURE_ISOSURFACE;
    opr_batch batch;
    float kept[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        opr_set_position(
            &batch, i,
            opr_map(&instance->from_light, opr_corner(centre, is_iso ? 0.5F : 0.25F, i)));
        kept[i] = 1;
    }
    OPR_ROLLED
    for (int p = 0; p < instance->plane_count; p++) {
        // Faded over the distance between samples, or a slanted face would cast stairs.
        OPR_EACH_SAMPLE (i)
            kept[i] *=
                opr_saturated_fma(opr_plane_distance(&instance->planes[p], opr_position(&batch, i)),
                                  2 * instance->texels_per_spacing, 0.5F);
    }
    if (opr_sum(kept) == 0)
        return;
    opr_sample_values(&instance->medium.field, 0, &batch);
    if (instance->labelling.styles) {
        opr_tint tint;
        opr_find_tint(instance, 0, &batch, &tint, kept);
    }
    if (is_iso) {
        opr_add_isosurfaces(instance, &batch, kept, tau);
        return;
    }
    opr_to_table_scale(table, instance->medium.features, &batch);
    OPR_EACH_SAMPLE (i)
        batch.alpha[i] = table->opacities[opr_nearest_entry(table, 0, batch.value[i])];
    if (table->gradient_scale > 0 && opr_sum(batch.alpha) > 0) {
        opr_fetch_gradients(&instance->medium.field, 0, &batch);
        OPR_EACH_SAMPLE (i) {
            const opr_vec3 g = opr_gradient(&batch, i);
            batch.alpha[i] *= opr_gradient_factor(table, opr_dot(g, g));
        }
    }
    OPR_EACH_SAMPLE (i)
        tau[i] += kept[i] * opr_min(opr_optical_depth(batch.alpha[i]) * instance->units_per_texel,
                                    OPR_MAX_TEXEL_TAU);
}

// A density texel's second number is its occupancy: whether there is any medium, however faint.
OPR_KERNEL void opr_find_density(const opr_light_volume *volume, int x, int y, int z)
{
    float tau[OPR_SPAN] = {0};
    OPR_ROLLED
    for (int p = 0; p < volume->instance_count; p++)
        if (!(volume->instances[p].medium.features & OPR_FEATURE_PROJECTION))
            opr_add_density(&volume->instances[p], opr_texel_centre(x, y, z), tau);
    const float density = opr_sum(tau) / (OPR_SPAN * OPR_MAX_TEXEL_TAU);
    opr_store_texel(&volume->density[0], x, y, z, opr_texel_of(density, density > 0));
}

// One fetch at the corner that eight texels share is their mean.
OPR_KERNEL void opr_coarsen(const opr_light_volume *volume, int level, int x, int y, int z)
{
    opr_batch at;
    float density[OPR_SPAN], occupancy[OPR_SPAN];
    OPR_EACH_SAMPLE (i)
        opr_set_position(&at, i, opr_vec(2 * (float)x, 2 * (float)y, 2 * (float)z));
    opr_fetch_texels(&volume->density[level - 1], &at, density, occupancy);
    opr_store_texel(&volume->density[level], x, y, z, opr_texel_of(density[0], occupancy[0]));
}

// Whether a line is in the border along one axis, and stays there.
OPR_KERNEL bool opr_has_left(float position, float direction, int size)
{
    return direction < 0 ? position < 0.5F : position > (float)size - 0.5F;
}

// The transmittance along a cone from a point, which ends after `length` texels.
OPR_KERNEL float opr_trace_cone(const opr_light_volume *volume, opr_vec3 p, opr_vec3 direction,
                                int levels, float length)
{
    const float dark = 12; // an optical depth beyond which nothing more shows
    float tau = 0, distance = 0.5F, step = 1;
    OPR_ROLLED
    for (int level = 0; level < levels && tau < dark && distance < length; level++) {
        const opr_texture3d *texture = &volume->density[level];
        const opr_vec3 first =
            opr_along(opr_vec(1, 1, 1), opr_along(p, direction, distance + step / 2), 1 / step);
        if (!opr_has_left(first.x, direction.x, texture->size[0]) &&
            !opr_has_left(first.y, direction.y, texture->size[1]) &&
            !opr_has_left(first.z, direction.z, texture->size[2])) {
            opr_batch at;
            float density[OPR_SPAN], occupancy[OPR_SPAN];
            OPR_EACH_SAMPLE (i)
                opr_set_position(&at, i, opr_along(first, direction, (float)i));
            opr_fetch_texels(texture, &at, density, occupancy);
            if (length < FLT_MAX) {
                OPR_EACH_SAMPLE (i)
                    density[i] *= opr_saturate((length - distance) / step - (float)i);
            }
            tau += opr_sum(density) * step * OPR_MAX_TEXEL_TAU;
        }
        distance += OPR_SPAN * step;
        step *= 2;
    }
    return opr_exp2(-tau);
}

OPR_KERNEL bool opr_is_near_medium(const opr_light_volume *volume, opr_vec3 p)
{
    opr_batch at;
    float density[OPR_SPAN], occupancy[OPR_SPAN];
    OPR_EACH_SAMPLE (i)
        opr_set_position(&at, i, opr_along(opr_vec(1, 1, 1), opr_corner(p, 1.5F, i), 0.5F));
    opr_fetch_texels(&volume->density[1], &at, density, occupancy);
    return opr_sum(occupancy) > 0;
}

// Ambient occlusion. The cones go to a cube's corners and faces. Even a flat surface hides over
// half of them, so their mean is scaled until such a surface counts as unoccluded.
OPR_KERNEL void opr_find_ambient_visibility(const opr_light_volume *volume, int x, int y, int z)
{
    const opr_vec3 p = opr_texel_centre(x, y, z);
    uint32_t texel = UINT32_MAX;
    if (opr_is_near_medium(volume, p)) {
        float open = 0;
        OPR_ROLLED
        for (int i = 0; i < OPR_AMBIENT_CONES; i++) {
            const float side = i & 1 ? 1.0F : -1.0F;
            const opr_vec3 direction =
                i < 8 ? opr_corner(opr_vec(0, 0, 0), 0.57735027F, i)
                      : opr_scaled(opr_vec(i / 2 == 4, i / 2 == 5, i / 2 == 6), side);
            open += opr_trace_cone(volume, p, direction, OPR_AMBIENT_LEVELS, FLT_MAX);
        }
        const float bounced = 0.25F; // indirect light, which gets even into a closed place
        texel = opr_texel_of(opr_min(bounced + open * (2.1F / OPR_AMBIENT_CONES), 0.9999F), 1);
    }
    opr_store_texel(&volume->light.visibility[0], x, y, z, texel);
}

// The share of light that the host's geometry lets through to a point.
OPR_KERNEL float opr_shadow_map_visibility(const opr_light_volume *volume, opr_vec3 p)
{
    const float w = opr_dot(volume->shadow_w, p) + volume->shadow_w_shift;
    const opr_vec3 at = opr_scaled(opr_map(&volume->to_shadows, p), 1 / w);
    const int width = volume->shadow_width, height = volume->shadow_height;
    if (!(w > 0 && at.x >= 0 && at.x < 1 && at.y >= 0 && at.y < 1))
        return 1;
    size_t index = (size_t)opr_floor_within(at.y * (float)height, height - 1) * (size_t)width +
                   (size_t)opr_floor_within(at.x * (float)width, width - 1);
    float light = 1;
    OPR_ROLLED
    for (int i = 0; i < volume->shadows.count; i++, index += (size_t)width * (size_t)height) {
        const uint8_t *colors = volume->shadows.colors;
        if (volume->shadows.depths[index] < opr_min(at.z, 1))
            light *= colors ? 1 - (float)colors[4 * index + 3] / 255 : 0;
    }
    return light;
}

// The share of a lamp's light that the volumes let through to a point.
OPR_KERNEL float opr_trace_to_lamp(const opr_light_volume *volume, int lamp, opr_vec3 p)
{
    const opr_lamp *own = &volume->light.lamps[lamp];
    if (own->is_point == 0)
        return opr_trace_cone(volume, p, own->vector, OPR_DENSITY_LEVELS, FLT_MAX);
    const opr_vec3 way = opr_along(own->vector, p, -1);
    const float length = sqrtf(opr_dot(way, way) + 1e-12F);
    return opr_trace_cone(volume, p, opr_scaled(way, 1 / length), OPR_DENSITY_LEVELS, length);
}

// The lamps' shadows: those of the volumes, and for the first that of the host's geometry too.
OPR_KERNEL void opr_find_direct_visibility(const opr_light_volume *volume, int x, int y, int z)
{
    const opr_texture3d *visibility = volume->light.visibility;
    const uint32_t ambient = opr_load_texel(visibility, x, y, z) & UINT16_MAX;
    const opr_vec3 p = opr_texel_centre(x, y, z);
    float before = 1;
    OPR_ROLLED
    for (int lamp = 1; lamp < volume->light.lamp_count; lamp++) {
        const float own = ambient == OPR_FAR_FROM_MEDIUM ? 1 : opr_trace_to_lamp(volume, lamp, p);
        opr_store_texel(&visibility[(lamp + 1) / 2], x, y, z,
                        opr_texel_of(lamp % 2 ? own : before, own));
        before = own;
    }
    if (ambient == OPR_FAR_FROM_MEDIUM || !volume->light.lamp_count)
        return;
    float direct = opr_trace_to_lamp(volume, 0, p);
    if (volume->shadows.count && direct > 1e-3F) {
        float past = 0;
        OPR_UNROLL
        for (int i = 0; i < 8; i++)
            past += opr_shadow_map_visibility(volume, opr_corner(p, 0.5F, i));
        direct *= past / 8;
    }
    opr_store_texel(visibility, x, y, z, ambient | opr_texel_of(0, direct));
}

// In their order. Between the first two lies one for each coarser level.
typedef enum opr_light_pass {
    OPR_LIGHT_PASS_DENSITY,
    OPR_LIGHT_PASS_AMBIENT = OPR_DENSITY_LEVELS,
    OPR_LIGHT_PASS_DIRECT
} opr_light_pass;

// The texture that a pass writes.
OPR_KERNEL const opr_texture3d *opr_pass_output(const opr_light_volume *volume, opr_light_pass pass)
{
    return pass < OPR_LIGHT_PASS_AMBIENT ? &volume->density[pass] : volume->light.visibility;
}

OPR_KERNEL void opr_light_texel(const opr_light_volume *volume, opr_light_pass pass, int x, int y,
                                int z)
{
    if (pass == OPR_LIGHT_PASS_DIRECT)
        opr_find_direct_visibility(volume, x, y, z);
    else if (pass == OPR_LIGHT_PASS_AMBIENT)
        opr_find_ambient_visibility(volume, x, y, z);
    else if (pass == OPR_LIGHT_PASS_DENSITY)
        opr_find_density(volume, x, y, z);
    else
        opr_coarsen(volume, (int)pass, x, y, z);
}

#endif
