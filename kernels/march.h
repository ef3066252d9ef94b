// Front-to-back compositing of emission and absorption along a path.
#ifndef OPR_KERNELS_MARCH_H
#define OPR_KERNELS_MARCH_H

#include "kernels/shade.h"
#include "kernels/skip.h"

// What a ray has gathered so far.
typedef struct opr_light {
    float r, g, b; // premultiplied
    float transmittance;
    int samples;
    float surface; // the t at which it passed the frame's surface opacity, or FLT_MAX
} opr_light;

// Notes where, in a segment that is about to be composited, the surface opacity is reached.
OPR_KERNEL void opr_find_surface(const opr_frame *frame, float start, float length, float alpha,
                                 opr_light *light)
{
    const float remaining = frame->surface_transmittance / light->transmittance;
    if (light->surface == FLT_MAX && 1 - alpha <= remaining)
        light->surface = start + length * opr_saturate(log2f(remaining) / log2f(1 - alpha));
}

// Composites up to `size` segments from `k` on, stopping before `end`. The first begins at t =
// `start`, and each is `length` steps long.
// Returns whether the last of them was visible.
//
// The work is done stage by stage, not sample by sample, so that each stage's fetches are all in
// flight at once. `size` is a compile-time constant, and the arrays live in registers.
OPR_KERNEL bool opr_march_batch(const opr_frame *frame, unsigned variant, const opr_path *path,
                                int k, int end, int size, float start, float length,
                                opr_light *light)
{
    const opr_field *field = &frame->medium.field;
    const opr_look *look = &frame->medium.look;
    const float t = opr_middle_of(k);
    int entries[OPR_BATCH];
    opr_rgba colors[OPR_BATCH];
    opr_vec3 gradients[OPR_BATCH];

    OPR_UNROLL
    for (int i = 0; i < size; i++) {
        const float value = opr_fetch(field, variant, opr_point_at(path, t + (float)i));
        entries[i] = k + i < end ? opr_entry_of(look, value) : (int)OPR_TABLE_EMPTY;
    }
    OPR_UNROLL
    for (int i = 0; i < size; i++)
        colors[i] = opr_fetch_entry(look, entries[i]);
    const bool last_visible = colors[size - 1].a > 0;

    OPR_UNROLL
    for (int i = 0; i < size; i++) {
        gradients[i] = opr_vec(0, 0, 0);
        if ((variant & OPR_VARIANT_SHADED) && colors[i].a > 0)
            gradients[i] = opr_gradient(field, variant, opr_point_at(path, t + (float)i));
    }
    OPR_UNROLL
    for (int i = 0; i < size; i++) {
        opr_rgba color = colors[i];
        if (color.a == 0 || light->transmittance <= frame->end_transmittance)
            continue;
        if (variant & OPR_VARIANT_GRADIENT_OPACITY) {
            const float factor = opr_gradient_factor(look, gradients[i]);
            color.a = opr_opacity_over(look, look->opacity[entries[i]] * factor, length);
        } else if (length < 1) {
            color.a = opr_opacity_over(look, look->opacity[entries[i]], length);
        }
        if (variant & OPR_VARIANT_SHADED)
            color = opr_shade(look, color, gradients[i], path->heading);
        if (variant & OPR_VARIANT_EXTRAS)
            opr_find_surface(frame, start + (float)i, length, color.a, light);
        const float weight = light->transmittance * color.a;
        light->r += weight * color.r;
        light->g += weight * color.g;
        light->b += weight * color.b;
        light->transmittance -= weight;
    }
    light->samples += opr_min_int(size, end - k);
    return last_visible;
}

// Part of segment `k`, counted by its length. This is what keeps contact with geometry smooth.
OPR_KERNEL void opr_march_part(const opr_frame *frame, unsigned variant, const opr_path *path,
                               int k, float from, float to, opr_light *light)
{
    if (from < to && light->transmittance > frame->end_transmittance &&
        opr_skip_empty(&frame->medium, path, k, k + 1) == k)
        opr_march_batch(frame, variant, path, k, k + 1, 1, from, to - from, light);
}

// Adds what the path meets between t = `from` and `to`.
OPR_KERNEL void opr_march(const opr_frame *frame, unsigned variant, const opr_path *path,
                          float from, float to, opr_light *light)
{
    from = opr_max(from, path->enter);
    to = opr_min(to, path->leave);
    if (!(from < to))
        return;
    const int first = (int)opr_floor(from), last = (int)opr_floor(to);
    opr_march_part(frame, variant, path, first, from, opr_min(to, (float)(first + 1)), light);

    bool in_matter = false; // there the distance map would only say to go on
    for (int k = first + 1; light->transmittance > frame->end_transmittance; k += OPR_BATCH) {
        if (!in_matter)
            k = opr_skip_empty(&frame->medium, path, k, last);
        if (k >= last)
            break;
        in_matter = opr_march_batch(frame, variant, path, k, last, OPR_BATCH, (float)k, 1, light);
    }
    if (last > first)
        opr_march_part(frame, variant, path, last, (float)last, to, light);
}

#endif
