// Finds the light that shade.h looks up, one texel of a coarse grid at a time.
//
// Whenever the matter changes, its density is sampled and averaged into coarser levels, and the sky
// that each place sees is found. Each frame then adds how much of the light gets there. Both are
// traced along cones, a batch of samples on each level, so that shadows soften with distance and
// nothing is random (after Crassin and others, "Interactive Indirect Illumination Using Voxel Cone
// Tracing", 2011).
#ifndef OPR_KERNELS_LAMP_H
#define OPR_KERNELS_LAMP_H

#include "kernels/classify.h"
#include "kernels/cubic.h"
#include "kernels/cut.h"
#include "kernels/paint.h"

// A texel of density halves the light at most this often. More would harden the shadows' edges.
#define OPR_DENSEST 2.5F

enum {
    OPR_SKY_CONES = 14,
    OPR_SKY_LEVELS = 3,
    OPR_UNLIT = UINT16_MAX, // the sky of a texel with no matter near it
};

OPR_KERNEL uint32_t opr_texel_of(float first, float second)
{
    return (uint32_t)opr_floor(opr_saturate(first) * UINT16_MAX + 0.5F) |
           (uint32_t)opr_floor(opr_saturate(second) * UINT16_MAX + 0.5F) << 16;
}

// In lamp space.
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

// An opaque isosurface is a solid. A translucent one dims light only where it passes.
OPR_KERNEL void opr_add_solids(const opr_part *part, const opr_batch *batch,
                               const float kept[OPR_SPAN], float halvings[OPR_SPAN])
{
    OPR_ROLLED
    for (int l = 0; l < part->level_count; l++) {
        const opr_level level = part->levels[l];
        float inside[OPR_SPAN];
        OPR_EACH_SAMPLE (i)
            inside[i] = batch->value[i] * part->sign >= level.value ? kept[i] : 0;
        const float share = opr_sum(inside) / OPR_SPAN;
        const float shell = 4 * share * (1 - share) * opr_halvings(level.opacity);
        OPR_EACH_SAMPLE (i)
            halvings[i] += level.opacity < 1 ? shell : inside[i] * OPR_DENSEST;
    }
}

// Adds how often a texel's length of one part halves the light, at eight places in the texel.
OPR_KERNEL void opr_add_density(const opr_part *part, opr_vec3 centre, float halvings[OPR_SPAN])
{
    const opr_look *look = &part->medium.look;
    const bool is_iso = part->variant & OPR_VARIANT_ISO;
    opr_batch batch;
    float kept[OPR_SPAN];
    OPR_EACH_SAMPLE (i) {
        opr_set_position(&batch, i,
                         opr_map(&part->from_lamp, opr_corner(centre, is_iso ? 0.5F : 0.25F, i)));
        kept[i] = 1;
    }
    OPR_ROLLED
    for (int p = 0; p < part->plane_count; p++) {
        // Faded over the distance between samples, or a slanted face would cast stairs.
        OPR_EACH_SAMPLE (i)
            kept[i] *=
                opr_saturated_fma(opr_depth_behind(&part->planes[p], opr_position(&batch, i)),
                                  2 * part->texels_per_spacing, 0.5F);
    }
    if (opr_sum(kept) == 0)
        return;
    opr_sample_values(&part->medium.field, 0, &batch);
    if (part->styles) {
        opr_paint paint;
        opr_find_paint(part, &batch, &paint, kept);
    }
    if (is_iso) {
        opr_add_solids(part, &batch, kept, halvings);
        return;
    }
    opr_scale_values(look, part->variant, &batch);
    OPR_EACH_SAMPLE (i)
        batch.alpha[i] = look->opacities[opr_nearest_entry(look, 0, batch.value[i])];
    if (look->gradient_scale > 0 && opr_sum(batch.alpha) > 0) {
        opr_fetch_gradients(&part->medium.field, &batch);
        OPR_EACH_SAMPLE (i) {
            const opr_vec3 g = opr_gradient(&batch, i);
            batch.alpha[i] *= opr_gradient_factor(look, opr_dot(g, g));
        }
    }
    OPR_EACH_SAMPLE (i)
        halvings[i] +=
            kept[i] * opr_min(opr_halvings(batch.alpha[i]) * part->units_per_texel, OPR_DENSEST);
}

// The second number says whether there is any matter, however faint.
OPR_KERNEL void opr_find_density(const opr_lamp *lamp, int x, int y, int z)
{
    float halvings[OPR_SPAN] = {0};
    OPR_ROLLED
    for (int p = 0; p < lamp->part_count; p++)
        if (!(lamp->parts[p].variant & OPR_VARIANT_PROJECTED))
            opr_add_density(&lamp->parts[p], opr_texel_centre(x, y, z), halvings);
    const float density = opr_sum(halvings) / (OPR_SPAN * OPR_DENSEST);
    opr_store_texel(&lamp->density[0], x, y, z, opr_texel_of(density, density > 0));
}

// One fetch at the corner that eight texels share is their mean.
OPR_KERNEL void opr_coarsen(const opr_lamp *lamp, int level, int x, int y, int z)
{
    opr_batch at;
    float density[OPR_SPAN], matter[OPR_SPAN];
    OPR_EACH_SAMPLE (i)
        opr_set_position(&at, i, opr_vec(2 * (float)x, 2 * (float)y, 2 * (float)z));
    opr_fetch_cloud(&lamp->density[level - 1], &at, density, matter);
    opr_store_texel(&lamp->density[level], x, y, z, opr_texel_of(density[0], matter[0]));
}

// Whether a line is in the border along one axis, and stays there.
OPR_KERNEL bool opr_has_left(float position, float direction, int size)
{
    return direction < 0 ? position < 0.5F : position > (float)size - 0.5F;
}

// The share of light that gets to a point along a cone.
OPR_KERNEL float opr_trace_cone(const opr_lamp *lamp, opr_vec3 p, opr_vec3 direction, int levels)
{
    const float dark = 12; // halvings
    float halvings = 0, distance = 0.5F, step = 1;
    OPR_ROLLED
    for (int level = 0; level < levels && halvings < dark; level++) {
        const opr_cloud *cloud = &lamp->density[level];
        const opr_vec3 first =
            opr_along(opr_vec(1, 1, 1), opr_along(p, direction, distance + step / 2), 1 / step);
        if (!opr_has_left(first.x, direction.x, cloud->size[0]) &&
            !opr_has_left(first.y, direction.y, cloud->size[1]) &&
            !opr_has_left(first.z, direction.z, cloud->size[2])) {
            opr_batch at;
            float density[OPR_SPAN], matter[OPR_SPAN];
            OPR_EACH_SAMPLE (i)
                opr_set_position(&at, i, opr_along(first, direction, (float)i));
            opr_fetch_cloud(cloud, &at, density, matter);
            halvings += opr_sum(density) * step * OPR_DENSEST;
        }
        distance += OPR_SPAN * step;
        step *= 2;
    }
    return opr_exp2(-halvings);
}

OPR_KERNEL bool opr_is_near_matter(const opr_lamp *lamp, opr_vec3 p)
{
    opr_batch at;
    float density[OPR_SPAN], matter[OPR_SPAN];
    OPR_EACH_SAMPLE (i)
        opr_set_position(&at, i, opr_along(opr_vec(1, 1, 1), opr_corner(p, 1.5F, i), 0.5F));
    opr_fetch_cloud(&lamp->density[1], &at, density, matter);
    return opr_sum(matter) > 0;
}

// Cones go to a cube's corners and faces. A flat surface hides over half of them, and counts as
// open.
OPR_KERNEL void opr_find_sky(const opr_lamp *lamp, int x, int y, int z)
{
    const opr_vec3 p = opr_texel_centre(x, y, z);
    uint32_t texel = UINT32_MAX;
    if (opr_is_near_matter(lamp, p)) {
        float open = 0;
        OPR_ROLLED
        for (int i = 0; i < OPR_SKY_CONES; i++) {
            const float side = i & 1 ? 1.0F : -1.0F;
            const opr_vec3 direction =
                i < 8 ? opr_corner(opr_vec(0, 0, 0), 0.57735027F, i)
                      : opr_scaled(opr_vec(i / 2 == 4, i / 2 == 5, i / 2 == 6), side);
            open += opr_trace_cone(lamp, p, direction, OPR_SKY_LEVELS);
        }
        const float bounced = 0.25F; // what gets even into a closed place
        texel = opr_texel_of(opr_min(bounced + open * (2.1F / OPR_SKY_CONES), 0.9999F), 1);
    }
    opr_store_texel(&lamp->light.reach, x, y, z, texel);
}

// The share of light that the host's geometry lets through to a point.
OPR_KERNEL float opr_past_geometry(const opr_lamp *lamp, opr_vec3 p)
{
    const float w = opr_dot(lamp->shadow_w, p) + lamp->shadow_w_shift;
    const opr_vec3 at = opr_scaled(opr_map(&lamp->to_shadows, p), 1 / w);
    const int width = lamp->shadow_width, height = lamp->shadow_height;
    if (!(w > 0 && at.x >= 0 && at.x < 1 && at.y >= 0 && at.y < 1))
        return 1;
    size_t index = (size_t)opr_floor_within(at.y * (float)height, height - 1) * (size_t)width +
                   (size_t)opr_floor_within(at.x * (float)width, width - 1);
    float light = 1;
    OPR_ROLLED
    for (int i = 0; i < lamp->shadows.count; i++, index += (size_t)width * (size_t)height) {
        const uint8_t *colors = lamp->shadows.colors;
        if (lamp->shadows.depths[index] < opr_min(at.z, 1))
            light *= colors ? 1 - (float)colors[4 * index + 3] / 255 : 0;
    }
    return light;
}

OPR_KERNEL void opr_find_sun(const opr_lamp *lamp, int x, int y, int z)
{
    const uint32_t sky = opr_load_texel(&lamp->light.reach, x, y, z) & UINT16_MAX;
    if (sky == OPR_UNLIT)
        return;
    const opr_vec3 p = opr_texel_centre(x, y, z);
    float sun = opr_trace_cone(lamp, p, lamp->light.direction, OPR_LAMP_LEVELS);
    if (lamp->shadows.count && sun > 1e-3F) {
        float past = 0;
        OPR_UNROLL
        for (int i = 0; i < 8; i++)
            past += opr_past_geometry(lamp, opr_corner(p, 0.5F, i));
        sun *= past / 8;
    }
    opr_store_texel(&lamp->light.reach, x, y, z, sky | opr_texel_of(0, sun));
}

// In their order. Between the first two lies one for each coarser level.
typedef enum opr_lamp_pass {
    OPR_PASS_DENSITY,
    OPR_PASS_SKY = OPR_LAMP_LEVELS,
    OPR_PASS_SUN
} opr_lamp_pass;

// The one that a pass writes.
OPR_KERNEL const opr_cloud *opr_cloud_of(const opr_lamp *lamp, opr_lamp_pass pass)
{
    return pass < OPR_PASS_SKY ? &lamp->density[pass] : &lamp->light.reach;
}

OPR_KERNEL void opr_light_texel(const opr_lamp *lamp, opr_lamp_pass pass, int x, int y, int z)
{
    if (pass == OPR_PASS_SUN)
        opr_find_sun(lamp, x, y, z);
    else if (pass == OPR_PASS_SKY)
        opr_find_sky(lamp, x, y, z);
    else if (pass == OPR_PASS_DENSITY)
        opr_find_density(lamp, x, y, z);
    else
        opr_coarsen(lamp, (int)pass, x, y, z);
}

#endif
