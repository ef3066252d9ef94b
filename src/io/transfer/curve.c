#include "io/transfer/curve.h"

#include <math.h>

enum { MAX_NODES = 1 << 16, MAX_POINTS = 1 << 19, MAX_DEPTH = 16 };

// Clamps values that are slightly out of range: published colour maps contain 1.00001, for example.
static bool clamp_fraction(double *value)
{
    if (!(*value > -0.01 && *value < 1.01))
        return false;
    *value = fmin(fmax(*value, 0), 1);
    return true;
}

opr_status opr_curve_add(opr_curve *curve, const char *key, opr_node node, opr_error *err)
{
    if (curve->count == MAX_NODES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "\"%s\" has more than %d points; use fewer", key,
                        MAX_NODES);
    // Beyond this, the distance between two nodes could overflow.
    if (fabs(node.x) > 1e300)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "point %zu of \"%s\" is at %g; move it nearer to 0",
                        curve->count + 1, key, node.x);
    double *fractions[] = {&node.levels[0], &node.levels[1], &node.levels[2], &node.midpoint,
                           &node.sharpness};
    for (size_t i = 0; i < OPR_COUNT(fractions); i++)
        if (!clamp_fraction(fractions[i]))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "point %zu of \"%s\" holds %g; all but its position must lie in 0..1",
                            curve->count + 1, key, *fractions[i]);
    OPR_TRY(opr_reserve(&curve->nodes, &curve->capacity, curve->count + 1, sizeof node, err));
    node.order = curve->count;
    curve->nodes[curve->count++] = node;
    return OPR_OK;
}

void opr_curve_free(opr_curve *curve)
{
    free(curve->nodes);
    free(curve->points);
    *curve = (opr_curve){0};
}

static int compare_nodes(const void *left, const void *right)
{
    const opr_node *a = left, *b = right;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void opr_curve_sort(opr_curve *curve)
{
    if (curve->count)
        qsort(curve->nodes, curve->count, sizeof *curve->nodes, compare_nodes);
}

double opr_curve_between(const opr_curve *curve, opr_span span, double t)
{
    if (!curve->logarithmic || t <= 0 || t >= 1)
        return opr_span_at(span, t);
    const double value = exp(opr_span_at((opr_span){log(span.low), log(span.high)}, t));
    return fmin(fmax(value, span.low), span.high);
}

// ---- Tabulating ----

typedef struct segment {
    opr_curve *curve;
    const opr_node *from; // the next node ends it
    size_t levels;
} segment;

// `s` runs from 0 to 1 along a segment, and is one half at its midpoint.
typedef struct sample {
    double s, x, levels[3];
} sample;

// Applies VTK's sharpness: concentrates the change around the midpoint, and flattens both ends with
// a cubic Hermite curve.
static double sharpen(double s, double sharpness)
{
    if (sharpness < 0.01)
        return s;
    const double from_end = pow(2 * fmin(s, 1 - s), 1 + 10 * sharpness) / 2;
    const double u = s < 0.5 ? from_end : 1 - from_end;
    return u * u * (3 - 2 * u) + (1 - sharpness) * u * (1 - u) * (1 - 2 * u);
}

static sample sample_at(const segment *part, double s)
{
    const opr_node *a = part->from, *b = a + 1;
    const double t = s < 0.5 ? 2 * s * a->midpoint : 1 - 2 * (1 - s) * (1 - a->midpoint);
    sample out = {.s = s, .x = opr_curve_between(part->curve, (opr_span){a->x, b->x}, t)};
    opr_blend_colors(part->curve->blend, a->levels, b->levels, sharpen(s, a->sharpness),
                     out.levels);
    return out;
}

static opr_status emit(const segment *part, double x, const double *levels, opr_error *err)
{
    opr_curve *curve = part->curve;
    const size_t stride = 1 + part->levels;
    if (curve->point_count == MAX_POINTS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "has too many curved segments; use fewer points");
    OPR_TRY(opr_reserve(&curve->points, &curve->point_capacity, curve->point_count + 1,
                        stride * sizeof(double), err));
    double *point = curve->points + curve->point_count * stride;
    // Keep the points in ascending order despite rounding.
    point[0] = curve->point_count ? fmax(x, *(point - stride)) : x;
    memcpy(point + 1, levels, part->levels * sizeof(double));
    curve->point_count++;
    return OPR_OK;
}

static bool is_straight(const segment *part, const sample *a, const sample *b)
{
    for (int quarter = 1; quarter < 4 && a->x < b->x; quarter++) {
        const sample probe = sample_at(part, a->s + (b->s - a->s) * quarter / 4);
        const double t = (probe.x - a->x) / (b->x - a->x);
        // Errors in low opacity accumulate along a ray, so the tolerance is tighter there.
        const double tolerance = part->levels == 1 ? 1e-5 + 5e-4 * probe.levels[0] : 5e-4;
        for (size_t i = 0; i < part->levels; i++)
            if (fabs(a->levels[i] + t * (b->levels[i] - a->levels[i]) - probe.levels[i]) >
                tolerance)
                return false;
    }
    return true;
}

// Bisects the segment until each part is linear within the tolerance, and emits the points between
// its two nodes.
static opr_status emit_curved(const segment *part, opr_error *err)
{
    sample last = sample_at(part, 0), ends[MAX_DEPTH + 1] = {sample_at(part, 1)};
    for (int top = 0; top >= 0;) {
        const sample *end = &ends[top];
        if (end->s - last.s > 1.0 / (1 << MAX_DEPTH) && !is_straight(part, &last, end)) {
            ends[top + 1] = sample_at(part, (last.s + end->s) / 2);
            top++;
            continue;
        }
        last = *end;
        if (top-- > 0)
            OPR_TRY(emit(part, last.x, last.levels, err));
    }
    return OPR_OK;
}

static opr_status emit_between(const segment *part, opr_error *err)
{
    const opr_node *a = part->from, *b = a + 1;
    if (a->x == b->x)
        return OPR_OK;
    if (part->curve->blend == OPR_BLEND_STEP)
        return emit(part, a->x, b->levels, err);
    if (a->sharpness <= 0.99)
        return emit_curved(part, err);
    const double edge = sample_at(part, 0.5).x;
    OPR_TRY(emit(part, edge, a->levels, err));
    return emit(part, edge, b->levels, err);
}

opr_status opr_curve_tabulate(opr_curve *curve, size_t levels, opr_error *err)
{
    for (size_t i = 0; i < curve->count; i++) {
        const segment part = {curve, &curve->nodes[i], levels};
        OPR_TRY(emit(&part, part.from->x, part.from->levels, err));
        if (i + 1 < curve->count)
            OPR_TRY(emit_between(&part, err));
    }
    return OPR_OK;
}
