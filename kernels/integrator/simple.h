// The volume rendering integral in its plainest form. Read this first.
//
// A medium that emits colour c(t) and absorbs with extinction sigma(t) sends this towards the eye:
//
//     C = integral of T(t) sigma(t) c(t) dt        T(t) = exp(-integral of sigma up to t)
//
// The ray is cut into segments, with c and sigma constant in each. A segment then has an opacity
// alpha, and the integral becomes front-to-back compositing:
//
//     C += T alpha c        T *= 1 - alpha
//
// The other files in this folder compute the same sum, at the same places, faster and for more
// kinds of scene; start with single.h. `--integrator simple` runs this one.
#ifndef OPR_KERNELS_INTEGRATOR_SIMPLE_H
#define OPR_KERNELS_INTEGRATOR_SIMPLE_H

#include "kernels/classify/opacity.h"
#include "kernels/classify/table.h"
#include "kernels/film/film.h"
#include "kernels/light/phong.h"
#include "kernels/volume/sample.h"

// The transfer function at a value: its colour, and its opacity per unit of length.
OPR_KERNEL opr_rgba opr_classify(const opr_transfer_table *table, float value)
{
    if (!opr_is_finite(value)) // the voxel is missing
        return opr_color(0, 0, 0, 0);
    const float position = opr_clamp(opr_table_position(table, value), 0, OPR_TABLE_SIZE - 1);
    const int i = (int)position;
    const float f = position - (float)i;
    const opr_rgba a = table->entries[i], b = table->entries[i + 1];
    return opr_color(opr_mix(a.r, b.r, f), opr_mix(a.g, b.g, f), opr_mix(a.b, b.b, f),
                     opr_mix(table->opacities[i], table->opacities[i + 1], f));
}

// Phong lighting by a headlight, and gradient opacity.
OPR_KERNEL opr_rgba opr_light_sample(const opr_transfer_table *table, opr_rgba sample,
                                     opr_vec3 gradient, opr_vec3 direction)
{
    const float cosine = opr_headlight_cosine(gradient, direction);
    const float diffuse = table->ambient + table->diffuse * cosine;
    const float highlight = opr_highlight(table, cosine);
    if (table->gradient_scale > 0)
        sample.a *= opr_gradient_factor(table, opr_gradient_squared(gradient));
    return opr_color(opr_saturate(sample.r * diffuse + highlight),
                     opr_saturate(sample.g * diffuse + highlight),
                     opr_saturate(sample.b * diffuse + highlight), sample.a);
}

// Renders one pixel up to its depth in one of the film's depth buffers. Returns the samples taken.
OPR_KERNEL int opr_render_pixel(const opr_launch_params *params, unsigned features, int buffer,
                                int x, int y)
{
    const opr_medium *medium = &params->media[0];
    const opr_transfer_table *table = &medium->table;

    // Depth termination: the path ends where the scene's geometry is. Its t counts steps.
    const opr_ray ray = opr_pixel_ray(params, x, y);
    opr_path path = opr_path_through(medium, &ray, opr_t_at_geometry(params, &ray, buffer, x, y));
    opr_jitter_path(&path, opr_pixel_jitter(params, x, y));

    opr_vec3 light = opr_vec(0, 0, 0);
    float transmittance = 1, t_surface = FLT_MAX;
    int samples = 0;

    // Segments run between whole values of t, so the first and the last may be shorter than a step.
    // Early ray termination: once next to no light gets through, what lies behind cannot show.
    float t = path.t_min;
    while (params->instance_count && t < path.t_max && transmittance > params->end_transmittance) {
        const float t_next = opr_min(opr_floor(t) + 1, path.t_max);
        const opr_vec3 p = opr_point_at(&path, (t + t_next) / 2);

        opr_rgba sample = opr_classify(table, opr_value_at(&medium->field, 0, p));
        if (sample.a > 0 && (features & OPR_FEATURE_SHADED))
            sample =
                opr_light_sample(table, sample, opr_gradient_at(&medium->field, p), path.direction);

        // Opacity correction: 1 - (1 - a)^length, so that the picture does not depend on the step.
        const float alpha = opr_correct_opacity(sample.a, (t_next - t) * table->units_per_step);

        // The segment that ends the ray counts only as far as it takes to do so.
        const float behind = opr_max(transmittance * (1 - alpha), params->end_transmittance);
        light = opr_along(light, opr_vec(sample.r, sample.g, sample.b), transmittance - behind);

        // The volume's own depth, for picking, is where transmittance falls through a threshold.
        const float threshold = params->surface_transmittance;
        if (transmittance > threshold && behind <= threshold)
            t_surface = opr_mix(t, t_next, opr_fraction_to_reach(threshold / transmittance, alpha));
        transmittance = behind;
        t = t_next;
        samples++;
    }
    opr_write_pixel(params, buffer, x, y, opr_premultiplied(params, light, transmittance), samples);
    if (params->film.surface_depth && (buffer == 0 || t_surface < FLT_MAX))
        opr_write_surface_depth(params, x, y, t_surface);
    return samples;
}

// A multisampled pixel has two depths, and gets a colour for each.
OPR_KERNEL int opr_render_simple(const opr_launch_params *params, unsigned features, int x, int y)
{
    const int samples = opr_render_pixel(params, features, 0, x, y);
    return samples + (params->film.pixels[1] ? opr_render_pixel(params, features, 1, x, y) : 0);
}

#endif
