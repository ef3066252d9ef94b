// Isosurfaces, found exactly and whatever the step.
//
// The planes through voxel centres cut a ray into intervals, and in each the trilinear value is a
// cubic polynomial in t. Four samples give that polynomial. Between its extrema it is monotonic and
// crosses an isovalue at most once, so bisection finds the first crossing (Marmitt and others,
// "Fast and Accurate Ray-Voxel Intersection Techniques for Iso-Surface Ray Tracing", 2004).
//
// The isovalues cut the values into bands: band n lies above n of them. The band that holds the
// background is empty space. Each isovalue bounds a solid on its side away from that, so the solids
// are nested, and a ray's band says which of them it is in.
#ifndef OPR_KERNELS_INTEGRATOR_ISOSURFACE_H
#define OPR_KERNELS_INTEGRATOR_ISOSURFACE_H

#include "kernels/accel/skip.h"
#include "kernels/light/shade.h"
#include "kernels/volume/sample.h"
#include "kernels/volume/tint.h"
#include "kernels/volume/turn.h"

// The next surface along a path. The search for the one after it goes on in the same interval and
// so with the same polynomial, which keeps rounding from finding one surface twice.
typedef struct opr_hit {
    float t;              // FLT_MAX if there is none, and -FLT_MAX if it is yet to be found
    float t_interval;     // where the interval with the hit starts
    float fraction;       // how far into that interval the hit lies
    int band;             // that the ray is in behind the hit
    bool rising;          // it comes from the band below
    bool starts_uncapped; // a solid that the path starts in has no cap, as at the near plane
} opr_hit;

// Planes across each axis of a grid, at `offset` and every `pitch` from there.
typedef struct opr_grid_planes {
    float offset, pitch;
    float slack; // a plane counts as passed from this far before it
} opr_grid_planes;

// The t at which a ray, from `t` on, meets its `count`th plane across one axis.
OPR_KERNEL float opr_next_plane_on_axis(opr_grid_planes planes, float origin, float step, float t,
                                        int count)
{
    const float start = step < 0 ? planes.offset - origin : origin - planes.offset;
    const float speed = opr_max(fabsf(step), 1e-20F);
    const float passed = opr_floor((start + speed * t + planes.slack) / planes.pitch);
    return ((passed + (float)count) * planes.pitch - start) / speed;
}

// The least of those over the three axes. It lies beyond `t` despite rounding, and within the path.
OPR_KERNEL float opr_next_plane(const opr_path *path, opr_grid_planes planes, float t, int count)
{
    const float x = opr_next_plane_on_axis(planes, path->origin.x, path->step.x, t, count);
    const float y = opr_next_plane_on_axis(planes, path->origin.y, path->step.y, t, count);
    const float z = opr_next_plane_on_axis(planes, path->origin.z, path->step.z, t, count);
    const float least = t + (fabsf(t) + 1) * (2 * FLT_EPSILON);
    return opr_min(opr_max(opr_min(opr_min(x, y), z), least), path->t_max);
}

// c[0] + c[1] s + c[2] s^2 + c[3] s^3, for s from 0 to 1 across an interval.
typedef struct opr_polynomial {
    float c[4];
} opr_polynomial;

OPR_KERNEL float opr_polynomial_at(const opr_polynomial *f, float s)
{
    return f->c[0] + s * (f->c[1] + s * (f->c[2] + s * f->c[3]));
}

// Through the values at s = 0, 1/3, 2/3 and 1. An interval in a missing voxel is empty space, as is
// one whose values are large enough to overflow the polynomial.
OPR_KERNEL opr_polynomial opr_fit_interval(const opr_kernel_instance *instance, unsigned features,
                                           const opr_path *path, float from, float to, bool by_hand)
{
    const opr_field *field = &instance->medium.field;
    opr_batch batch;
    OPR_EACH_SAMPLE (i) {
        const float s = field->nearest ? 0.5F : (float)(i % 4) * (1 / 3.0F);
        opr_set_position(&batch, i, opr_point_at(path, from + (to - from) * s));
    }
    if (by_hand)
        opr_filter_by_hand(field, features, opr_point_at(path, (from + to) / 2), &batch);
    else
        opr_filter_values(field, features, &batch);
    const float *v = batch.value, sign = instance->sign;
    const float a = (v[1] - v[0]) * sign, b = (v[2] - v[0]) * sign, c = (v[3] - v[0]) * sign;
    const opr_polynomial fitted = {{v[0] * sign, 9 * a - 4.5F * b + c,
                                    -22.5F * a + 18 * b - 4.5F * c, 13.5F * (a - b) + 4.5F * c}};
    const float *k = fitted.c;
    bool is_valid = opr_is_finite(fabsf(k[0]) + fabsf(k[1]) + fabsf(k[2]) + fabsf(k[3]));
    if (field->has_missing) {
        float nearest[OPR_SPAN];
        opr_fetch_nearest(field, features, &batch, nearest);
        is_valid &= !opr_is_missing(nearest[1]); // well inside the interval
    }
    const int band = instance->empty_band;
    const opr_polynomial empty = {{band ? instance->isovalues[band - 1].value : -FLT_MAX, 0, 0, 0}};
    return is_valid ? fitted : empty;
}

// The first s from `from` on at which the polynomial is below `low` or reaches `high`. Above 1 if
// there is none.
OPR_KERNEL float opr_first_crossing(const opr_polynomial *f, float from, float low, float high)
{
    // The extrema are the roots of the derivative, in the form that avoids cancellation.
    const float a = 3 * f->c[3], b = f->c[2], c = f->c[1];
    const float q = -b - copysignf(sqrtf(opr_max(b * b - a * c, 0)), b);
    const float one = opr_clamp(q / a, from, 1), other = opr_clamp(c / q, from, 1);
    const float ends[4] = {from, opr_min(one, other), opr_max(one, other), 1};

    // Bracket the crossing in the first monotonic stretch that ends out of range, then bisect.
    float before = from, beyond = 2;
    OPR_UNROLL
    for (int i = 3; i >= 0; i--) {
        const float value = opr_polynomial_at(f, ends[i]);
        if (value < low || value >= high) {
            before = ends[i > 0 ? i - 1 : 0];
            beyond = ends[i];
        }
    }
    OPR_ROLLED
    for (int i = 0; i < 14 && before < beyond && beyond <= 1; i++) {
        const float middle = (before + beyond) / 2, value = opr_polynomial_at(f, middle);
        const bool out = value < low || value >= high;
        before = out ? before : middle;
        beyond = out ? middle : beyond;
    }
    return beyond;
}

// The distance in macrocells from a point of the path to anything that may be solid.
OPR_KERNEL int opr_clearance(const opr_medium *medium, unsigned features, const opr_path *path,
                             float t)
{
    const opr_macrocell_box at = opr_macrocells_along(&medium->field, path, t, t);
    if (opr_is_paged(&medium->field, features))
        return opr_box_is_empty(medium, features, at);
    return medium->to_visible[opr_macrocell_index(&medium->field, at.low[0], at.low[1], at.low[2])];
}

// Moves `hit` on to the next surface. A path that ends inside a solid meets a cap there. Returns
// the number of samples taken.
OPR_KERNEL int opr_find_hit(const opr_kernel_instance *instance, unsigned features,
                            const opr_path *path, opr_hit *hit)
{
    const opr_medium *medium = &instance->medium;
    const opr_isovalue *isovalues = instance->isovalues;
    const float low = hit->band > 0 ? isovalues[hit->band - 1].value : -INFINITY;
    const float high = hit->band < instance->isovalue_count ? isovalues[hit->band].value : INFINITY;
    const bool is_in_solid = hit->band != instance->empty_band;
    // Missing voxels end at their faces, so there an interval must end as well.
    const opr_grid_planes voxels = {medium->field.nearest ? 0 : 0.5F,
                                    medium->field.has_missing ? 0.5F : 1, 1e-3F};
    const opr_grid_planes macrocells = {0.5F, OPR_MACROCELL_SIDE, -1e-2F};
    // Rounded filter weights turn a ramp into stairs, which a grazing ray would cross many times.
    // That shows in a translucent surface, so its crossings are confirmed with exact weights.
    const bool must_confirm = !OPR_FILTERS_EXACTLY && (features & OPR_FEATURE_SHELLS) &&
                              !medium->field.nearest && !(features & OPR_FEATURE_CUBIC);
    float from = hit->t_interval, fraction = hit->fraction;
    bool rising = hit->band < instance->empty_band; // as at a cap
    int samples = 0;
    while (from < path->t_max) {
        float to = opr_next_plane(path, voxels, from, 1);
        const float middle = (from + to) / 2;
        const int clear =
            medium->skip_empty && !is_in_solid ? opr_clearance(medium, features, path, middle) : 0;
        if (clear) {
            to = opr_max(to, opr_next_plane(path, macrocells, middle, clear));
        } else {
            opr_polynomial f = opr_fit_interval(instance, features, path, from, to, false);
            samples += 4;
            const float start = fraction;
            fraction = opr_first_crossing(&f, start, low, high);
            if (fraction <= 1 && must_confirm) {
                f = opr_fit_interval(instance, features, path, from, to, true);
                fraction = opr_first_crossing(&f, start, low, high);
            }
            if (fraction <= 1) {
                rising = opr_polynomial_at(&f, fraction) >= high;
                hit->t = from + (to - from) * fraction;
                break;
            }
        }
        from = to;
        fraction = 0;
    }
    if (from >= path->t_max)
        hit->t = is_in_solid ? path->t_max : FLT_MAX;
    hit->t_interval = from;
    hit->fraction = fraction;
    hit->rising = rising;
    if (hit->t < FLT_MAX)
        hit->band += rising ? 1 : -1;
    return samples;
}

// The t of the next surface, which is searched for if the last one has been passed. The near plane
// cuts without a cap, so that an eye inside a solid sees its walls.
OPR_KERNEL float opr_next_hit(const opr_kernel_instance *instance, unsigned features,
                              const opr_path *path, opr_hit *hit, int *samples)
{
    const float seen_from = hit->starts_uncapped ? path->t_min : -FLT_MAX;
    while (hit->t <= seen_from)
        *samples += opr_find_hit(instance, features, path, hit);
    return hit->t;
}

// The surface's lit colour, not premultiplied, and its opacity. A cap at either end of the path
// shows the values that it cuts through, and is lit as the plane that it lies in.
OPR_KERNEL opr_rgba opr_hit_color(const opr_illumination *light,
                                  const opr_kernel_instance *instance, unsigned features,
                                  const opr_path *path, const opr_hit *hit)
{
    const opr_medium *medium = &instance->medium;
    const opr_isovalue isovalue = instance->isovalues[hit->band - hit->rising];
    const bool enters = hit->rising == (hit->band - hit->rising >= instance->empty_band);
    const bool is_cap = hit->t <= path->t_min || hit->t >= path->t_max;
    // One point, as a batch. It lies just inside, so that a nearest voxel or label is the solid's.
    const opr_segments at = {hit->t + (enters ? 1 : -1) / 64.0F, 0};
    opr_batch batch;
    OPR_EACH_SAMPLE (i) {
        opr_set_position(&batch, i, opr_point_at(path, at.start));
        batch.value[i] = isovalue.value * instance->sign;
    }
    if (is_cap || medium->field.nearest)
        opr_filter_values(&medium->field, features, &batch);
    opr_to_table_scale(&medium->table, features, &batch);
    opr_classify_points(&medium->table, features, 1, &batch);
    OPR_EACH_SAMPLE (i)
        batch.alpha[i] = isovalue.opacity;
    opr_tint_batch(instance, &instance->labelling, features, false, &batch);
    if (features & OPR_FEATURE_SHADED) {
        opr_shading_context context = opr_shading_context_of(light, instance, features, path, at);
        const opr_vec3 normal = opr_nearest_plane(instance, opr_point_at(path, hit->t))->normal;
        context.face = opr_scaled(normal, opr_dot(normal, path->direction) > 0 ? -1.0F : 1.0F);
        context.face_weight[0] = is_cap;
        context.outwards = hit->rising ? -instance->sign : instance->sign;
        opr_sample_gradients(&medium->field, features, &batch);
        opr_turn_gradients(instance, features, &batch);
        opr_shade(light, &medium->table, features, context, &batch);
    }
    return opr_color(batch.r[0], batch.g[0], batch.b[0], batch.alpha[0]);
}

#endif
