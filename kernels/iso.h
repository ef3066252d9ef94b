// Isosurfaces, found exactly and whatever the step.
//
// Between the planes through voxel centres, the trilinear value along a ray is a cubic in t. Four
// samples give the cubic, and between its extremes it crosses a level at most once (Marmitt and
// others, "Fast and Accurate Ray-Voxel Intersection Techniques for Iso-Surface Ray Tracing", 2004).
#ifndef OPR_KERNELS_ISO_H
#define OPR_KERNELS_ISO_H

#include "kernels/cubic.h"
#include "kernels/paint.h"
#include "kernels/skip.h"
#include "kernels/span.h"

// The next surface along a path. The search goes on from the same piece, which gives the same
// cubic, so that rounding cannot make it meet one surface twice.
typedef struct opr_hit {
    float t;     // FLT_MAX if there is none
    float piece; // the t at which the piece with the hit starts
    float share; // how far into the piece the hit lies
    int inside;  // how many of the solids the ray is in behind it
    bool rising;
    bool from_inside; // the path starts at the near plane
} opr_hit;

// Planes across each axis of a grid, at `offset` and every `interval` from there.
typedef struct opr_rows {
    float offset, interval;
    float slack; // a plane counts as passed from this far before it
} opr_rows;

OPR_KERNEL float opr_next_row(opr_rows rows, float origin, float step, float t, int count)
{
    const float start = step < 0 ? rows.offset - origin : origin - rows.offset;
    const float speed = opr_max(fabsf(step), 1e-20F);
    const float passed = opr_floor((start + speed * t + rows.slack) / rows.interval);
    return ((passed + (float)count) * rows.interval - start) / speed;
}

// The t at which a path has first gone on through `count` planes across one axis.
OPR_KERNEL float opr_next_rows(const opr_path *path, opr_rows rows, float t, int count)
{
    const float x = opr_next_row(rows, path->origin.x, path->step.x, t, count);
    const float y = opr_next_row(rows, path->origin.y, path->step.y, t, count);
    const float z = opr_next_row(rows, path->origin.z, path->step.z, t, count);
    const float least = t + (fabsf(t) + 1) * (2 * FLT_EPSILON);
    return opr_min(opr_max(opr_min(opr_min(x, y), z), least), path->leave);
}

// c[0] + c[1] s + c[2] s^2 + c[3] s^3, for s from 0 to 1 across a piece.
typedef struct opr_cubic {
    float c[4];
} opr_cubic;

OPR_KERNEL float opr_cubic_at(const opr_cubic *f, float s)
{
    return f->c[0] + s * (f->c[1] + s * (f->c[2] + s * f->c[3]));
}

// An empty voxel counts as outside, and so does one that is large enough to overflow the cubic.
OPR_KERNEL opr_cubic opr_fit_piece(const opr_part *part, unsigned variant, const opr_path *path,
                                   float from, float to)
{
    const opr_field *field = &part->medium.field;
    opr_batch batch;
    OPR_EACH_SAMPLE (i) {
        const float s = field->nearest ? 0.5F : (float)(i % 4) * (1 / 3.0F);
        opr_set_position(&batch, i, opr_point_at(path, from + (to - from) * s));
    }
    opr_sample_values(field, variant, &batch);
    const float *v = batch.value, sign = part->sign;
    const float a = (v[1] - v[0]) * sign, b = (v[2] - v[0]) * sign, c = (v[3] - v[0]) * sign;
    const opr_cubic fitted = {{v[0] * sign, 9 * a - 4.5F * b + c, -22.5F * a + 18 * b - 4.5F * c,
                               13.5F * (a - b) + 4.5F * c}};
    const opr_cubic empty = {{-FLT_MAX, 0, 0, 0}};
    const float *k = fitted.c, most = fabsf(k[0]) + fabsf(k[1]) + fabsf(k[2]) + fabsf(k[3]);
    return opr_is_finite(most) ? fitted : empty;
}

// The first s from `from` on at which the cubic is below `low` or reaches `high`, or above 1.
OPR_KERNEL float opr_first_exit(const opr_cubic *f, float from, float low, float high)
{
    const float a = 3 * f->c[3], b = f->c[2], c = f->c[1];
    const float q = -b - copysignf(sqrtf(opr_max(b * b - a * c, 0)), b);
    const float one = opr_clamp(q / a, from, 1), other = opr_clamp(c / q, from, 1);
    const float ends[4] = {from, opr_min(one, other), opr_max(one, other), 1};
    float before = from, beyond = 2;
    OPR_UNROLL
    for (int i = 3; i >= 0; i--) {
        const float value = opr_cubic_at(f, ends[i]);
        if (value < low || value >= high) {
            before = ends[i > 0 ? i - 1 : 0];
            beyond = ends[i];
        }
    }
    OPR_ROLLED
    for (int i = 0; i < 14 && before < beyond && beyond <= 1; i++) {
        const float middle = (before + beyond) / 2, value = opr_cubic_at(f, middle);
        const bool out = value < low || value >= high;
        before = out ? before : middle;
        beyond = out ? middle : beyond;
    }
    return beyond;
}

// The distance in cells from a piece to anything that may be solid.
OPR_KERNEL int opr_clearance(const opr_medium *medium, const opr_path *path, float t)
{
    const opr_cell_box cell = opr_cells_along(&medium->field, path, t, t);
    return medium
        ->to_visible[opr_cell_index(&medium->field, cell.low[0], cell.low[1], cell.low[2])];
}

// Moves on to the next surface. A path that ends inside a solid meets one there.
// Returns the number of samples taken.
OPR_KERNEL int opr_find_hit(const opr_part *part, unsigned variant, const opr_path *path,
                            opr_hit *hit)
{
    const opr_medium *medium = &part->medium;
    const float low = hit->inside > 0 ? part->levels[hit->inside - 1].value : -INFINITY;
    const float high = hit->inside < part->level_count ? part->levels[hit->inside].value : INFINITY;
    const opr_rows voxels = {medium->field.nearest ? 0 : 0.5F, 1, 1e-3F};
    const opr_rows cells = {0.5F, OPR_CELL_VOXELS, -1e-2F};
    float from = hit->piece, share = hit->share;
    bool rising = false;
    int samples = 0;
    while (from < path->leave) {
        float to = opr_next_rows(path, voxels, from, 1);
        const float middle = (from + to) / 2;
        const int clear = medium->skips && !hit->inside ? opr_clearance(medium, path, middle) : 0;
        if (clear) {
            to = opr_max(to, opr_next_rows(path, cells, middle, clear));
        } else {
            const opr_cubic f = opr_fit_piece(part, variant, path, from, to);
            samples += 4;
            share = opr_first_exit(&f, share, low, high);
            if (share <= 1) {
                rising = opr_cubic_at(&f, share) >= high;
                hit->t = from + (to - from) * share;
                break;
            }
        }
        from = to;
        share = 0;
    }
    if (from >= path->leave)
        hit->t = hit->inside > 0 ? path->leave : FLT_MAX;
    hit->piece = from;
    hit->share = share;
    hit->rising = rising;
    hit->inside = opr_max_int(hit->inside + (rising ? 1 : -1), 0);
    return samples;
}

// Not premultiplied. A cap at either end of the path shows the values that it cuts through.
OPR_KERNEL opr_rgba opr_hit_color(const opr_frame *frame, const opr_part *part, unsigned variant,
                                  const opr_path *path, const opr_hit *hit)
{
    const opr_medium *medium = &part->medium;
    const opr_level level = part->levels[hit->inside - hit->rising];
    const bool capped = hit->t <= path->enter || hit->t >= path->leave;
    // Just inside, so that a nearest voxel or label is the solid's.
    const opr_segments at = {hit->t + (hit->rising ? 1 : -1) / 64.0F, 0};
    opr_batch batch;
    OPR_EACH_SAMPLE (i) {
        opr_set_position(&batch, i, opr_point_at(path, at.start));
        batch.value[i] = level.value * part->sign;
    }
    if (capped || medium->field.nearest)
        opr_sample_values(&medium->field, variant, &batch);
    opr_scale_values(&medium->look, variant, &batch);
    opr_classify_points(&medium->look, variant, 1, &batch);
    OPR_EACH_SAMPLE (i)
        batch.alpha[i] = level.opacity;
    opr_paint_batch(part, variant, &batch);
    if (variant & OPR_VARIANT_SHADED) {
        opr_setting setting = opr_setting_of(frame, part, variant, path, at);
        setting.face = opr_towards_eye(opr_nearest_plane(part, opr_point_at(path, hit->t))->normal,
                                       path->heading);
        setting.face_share[0] = capped;
        setting.outwards = hit->rising ? -part->sign : part->sign;
        opr_sample_gradients(&medium->field, variant, &batch);
        opr_shade(frame, &medium->look, variant, setting, &batch);
    }
    return opr_color(batch.r[0], batch.g[0], batch.b[0], batch.alpha[0]);
}

#endif
