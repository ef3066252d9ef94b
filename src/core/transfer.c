#include "core/transfer.h"

#include "base/common.h"
#include "core/volume.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_POINTS = 1 << 20 };

struct opr_transfer {
    opr_transfer_params params;
    uint64_t serial;
    opr_isosurface isosurfaces[OPR_MAX_ISOSURFACES]; // rising
    double iso_background;
    double points[]; // the three curves, one after another
};

// Both kinds of point are a value and then levels in 0..1, so one routine serves each job.
typedef struct curve {
    const void *points;
    size_t count;
    size_t levels;
} curve;

static size_t curve_bytes(curve c)
{
    return c.count * (1 + c.levels) * sizeof(double);
}

static const double *point_of(curve c, size_t index)
{
    return (const double *)c.points + index * (1 + c.levels);
}

static opr_status check_curve(curve c, const char *name, opr_error *err)
{
    if (!c.points || c.count < 1 || c.count > MAX_POINTS)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the %s curve needs 1 to %d points", name,
                        MAX_POINTS);
    for (size_t i = 0; i < c.count; i++) {
        const double *point = point_of(c, i);
        if (!isfinite(point[0]) || (i > 0 && point[0] < *point_of(c, i - 1)))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "point %zu of the %s curve is at %g; values must be finite and rise",
                            i + 1, name, point[0]);
        for (size_t level = 1; level <= c.levels; level++)
            if (!(point[level] >= 0 && point[level] <= 1))
                return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                                "point %zu of the %s curve holds %g; it must lie in 0..1", i + 1,
                                name, point[level]);
    }
    return OPR_OK;
}

static void evaluate(curve c, bool logarithmic, double value, double *levels)
{
    size_t after = 0; // becomes the first point beyond `value`
    for (size_t end = c.count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (*point_of(c, middle) <= value)
            after = middle + 1;
        else
            end = middle;
    }
    const double *a = point_of(c, after > 0 ? after - 1 : 0);
    const double *b = point_of(c, after < c.count ? after : c.count - 1);
    const double t = a == b        ? 0
                     : logarithmic ? log(value / a[0]) / log(b[0] / a[0])
                                   : (value - a[0]) / (b[0] - a[0]);
    for (size_t level = 1; level <= c.levels; level++)
        levels[level - 1] = a[level] + t * (b[level] - a[level]);
}

double opr_opacity_at(const opr_transfer_params *transfer, double value)
{
    double opacity = 0;
    evaluate((curve){transfer->opacity, transfer->opacity_count, 1}, transfer->logarithmic, value,
             &opacity);
    return opacity;
}

void opr_color_at(const opr_transfer_params *transfer, double value, double rgb[3])
{
    evaluate((curve){transfer->color, transfer->color_count, 3}, transfer->logarithmic, value, rgb);
}

double opr_gradient_opacity_at(const opr_transfer_params *transfer, double steepness)
{
    double factor = 0;
    evaluate((curve){transfer->gradient_opacity, transfer->gradient_opacity_count, 1}, false,
             steepness, &factor);
    return factor;
}

// Where opacity first reaches half of its greatest.
static double half_rise(const opr_transfer_params *p)
{
    double half = 0;
    for (size_t i = 0; i < p->opacity_count; i++)
        half = fmax(half, p->opacity[i].opacity / 2);
    const opr_opacity_point *b = p->opacity;
    while (b->opacity < half)
        b++;
    if (b == p->opacity)
        return b->value;
    const opr_opacity_point *a = b - 1;
    const double t = (half - a->opacity) / (b->opacity - a->opacity);
    return p->logarithmic ? a->value * pow(b->value / a->value, t)
                          : a->value + t * (b->value - a->value);
}

static int by_value(const void *a, const void *b)
{
    const double x = ((const opr_isosurface *)a)->value, y = ((const opr_isosurface *)b)->value;
    return (x > y) - (x < y);
}

static void keep_isosurfaces(opr_transfer *transfer, opr_transfer_params *p)
{
    if (p->isosurface_count) {
        memcpy(transfer->isosurfaces, p->isosurfaces, p->isosurface_count * sizeof *p->isosurfaces);
        qsort(transfer->isosurfaces, p->isosurface_count, sizeof *p->isosurfaces, by_value);
    } else if (p->mode == OPR_MODE_ISO) {
        transfer->isosurfaces[p->isosurface_count++] = (opr_isosurface){half_rise(p), 0};
    }
    p->isosurfaces = p->isosurface_count ? transfer->isosurfaces : NULL;
    if (p->iso_background) {
        transfer->iso_background = *p->iso_background;
        p->iso_background = &transfer->iso_background;
    }
}

static opr_status check_isosurfaces(const opr_transfer_params *p, opr_error *err)
{
    if (p->isosurface_count > OPR_MAX_ISOSURFACES || (p->isosurface_count && !p->isosurfaces))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%zu isosurfaces were named; pass an array of at most %d",
                        p->isosurface_count, OPR_MAX_ISOSURFACES);
    for (size_t i = 0; i < p->isosurface_count; i++) {
        const opr_isosurface *s = &p->isosurfaces[i];
        if (!isfinite(s->value) || !(s->transparency >= 0 && s->transparency <= 1))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "isosurface %zu needs a finite value and a transparency in 0..1",
                            i + 1);
    }
    return OPR_OK;
}

static void fill_defaults(opr_transfer_params *p)
{
    static const opr_color_point white = {0, {1, 1, 1}};
    static const opr_opacity_point one = {0, 1};
    if (!p->color_count) {
        p->color = &white;
        p->color_count = 1;
    }
    if (!p->gradient_opacity_count) {
        p->gradient_opacity = &one;
        p->gradient_opacity_count = 1;
    }
    p->opacity_unit_mm = p->opacity_unit_mm != 0 ? p->opacity_unit_mm : 1;
    p->lighting = p->lighting ? p->lighting : OPR_LIGHTING_OFF;
    p->sampling = p->sampling ? p->sampling : OPR_SAMPLING_LINEAR;
    p->mode = p->mode ? p->mode : OPR_MODE_COMPOSITE;
    const opr_material *m = &p->material;
    if (m->ambient == 0 && m->diffuse == 0 && m->specular == 0 && m->specular_power == 0)
        p->material = (opr_material){0.25, 0.75, 0.2, 24};
}

static opr_status check_settings(const opr_transfer_params *p, opr_error *err)
{
    if (!(p->opacity_unit_mm > 0) || !isfinite(p->opacity_unit_mm))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the opacity unit is %g mm; it must be positive",
                        p->opacity_unit_mm);
    if ((unsigned)p->lighting > OPR_LIGHTING_SHADOWS ||
        (unsigned)p->sampling > OPR_SAMPLING_CUBIC || (unsigned)p->mode > OPR_MODE_ISO)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "lighting %d, sampling %d or mode %d is unknown",
                        (int)p->lighting, (int)p->sampling, (int)p->mode);
    if (p->logarithmic && ((p->opacity_count > 1 && p->opacity[0].value <= 0) ||
                           (p->color_count > 1 && p->color[0].value <= 0)))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a logarithmic function has a point at or below 0; start it above 0");
    const opr_material *m = &p->material;
    const double terms[] = {m->ambient, m->diffuse, m->specular, m->specular_power};
    for (size_t i = 0; i < OPR_COUNT(terms); i++)
        if (!(terms[i] >= 0 && terms[i] <= 1e4))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the material holds %g; its terms must lie in 0..10000", terms[i]);
    return OPR_OK;
}

static const void *append(char **cursor, curve c)
{
    const void *copy = memcpy(*cursor, c.points, curve_bytes(c));
    *cursor += curve_bytes(c);
    return copy;
}

opr_status opr_transfer_create(const opr_transfer_params *params, opr_transfer **out,
                               opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_transfer_create: `out` is NULL");
    *out = NULL;
    opr_transfer_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_transfer_params, &p, params, err));
    fill_defaults(&p);
    const curve opacity = {p.opacity, p.opacity_count, 1};
    const curve color = {p.color, p.color_count, 3};
    const curve gradient = {p.gradient_opacity, p.gradient_opacity_count, 1};
    OPR_TRY(check_curve(opacity, "opacity", err));
    OPR_TRY(check_curve(color, "colour", err));
    OPR_TRY(check_curve(gradient, "gradient opacity", err));
    OPR_TRY(check_settings(&p, err));
    OPR_TRY(check_isosurfaces(&p, err));

    const size_t bytes =
        sizeof(opr_transfer) + curve_bytes(opacity) + curve_bytes(color) + curve_bytes(gradient);
    opr_transfer *transfer = malloc(bytes);
    if (!transfer)
        return opr_fail_memory(err, bytes, "a transfer function");
    char *cursor = (char *)transfer->points;
    p.opacity = append(&cursor, opacity);
    p.color = append(&cursor, color);
    p.gradient_opacity = append(&cursor, gradient);
    keep_isosurfaces(transfer, &p);
    transfer->params = p;
    transfer->serial = opr_next_serial();
    *out = transfer;
    return OPR_OK;
}

void opr_transfer_destroy(opr_transfer **transfer)
{
    if (!transfer)
        return;
    free(*transfer);
    *transfer = NULL;
}

const opr_transfer_params *opr_transfer_describe(const opr_transfer *transfer)
{
    return transfer ? &transfer->params : NULL;
}

void opr_transfer_evaluate(const opr_transfer *transfer, double value, double rgba[4])
{
    opr_color_at(&transfer->params, value, rgba);
    rgba[3] = opr_opacity_at(&transfer->params, value);
}

uint64_t opr_transfer_serial(const opr_transfer *transfer)
{
    return transfer->serial;
}
