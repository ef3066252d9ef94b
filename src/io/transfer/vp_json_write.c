// Writes 3D Slicer's .vp.json.
#include "io/common/support.h"

#include <opalray/io.h>

#include <jansson.h>
#include <math.h>

static const char schema[] =
    "https://raw.githubusercontent.com/slicer/slicer/main/Modules/Loadable/"
    "VolumeRendering/Resources/Schema/volume-property-schema-v1.0.0.json#";

// A logarithmic curve is written as linear pieces: one for each growth of the value by this factor,
// up to a maximum count.
static const double piece_ratio = 1.1;
enum { MOST_PIECES = 256 };

// Interpolates a control point at `t` from `a` to `b`. A point is a data value followed by `levels`
// numbers: an opacity or a colour.
static json_t *point_between(const double *a, const double *b, size_t levels, double t,
                             double least_x)
{
    double y[3] = {0};
    for (size_t i = 0; i < levels; i++)
        y[i] = a[1 + i] + t * (b[1 + i] - a[1 + i]);
    const double x = fmax(t > 0 ? *a * pow(*b / *a, t) : *a, least_x);
    return levels == 1
               ? json_pack("{sf sf sf sf}", "x", x, "y", y[0], "midpoint", 0.5, "sharpness", 0.0)
               : json_pack("{sf s[fff] sf sf}", "x", x, "color", y[0], y[1], y[2], "midpoint", 0.5,
                           "sharpness", 0.0);
}

static json_t *curve_of(const void *points, size_t count, size_t levels, bool logarithmic)
{
    json_t *list = json_array();
    int failed = 0;
    // Slicer keeps only one point at each value, so the top of a step moves up by a hair.
    const double *first = points, *last = first + (count - 1) * (1 + levels);
    const double hair = 1e-7 * fmax(*last - *first, 1e-2 * fmax(fabs(*first), 1e-20));
    double least_x = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double *a = (const double *)points + i * (1 + levels);
        const double *b = i + 1 < count ? a + 1 + levels : a;
        const double wanted = logarithmic && *b > *a ? ceil(log(*b / *a) / log(piece_ratio)) : 1;
        const int pieces = (int)fmin(fmax(wanted, 1), MOST_PIECES);
        for (int piece = 0; piece < pieces; piece++)
            failed |= json_array_append_new(
                list, point_between(a, b, levels, (double)piece / pieces, least_x));
        least_x = fmax(least_x, *a);
        least_x += *b <= least_x ? hair : 0;
    }
    if (failed) {
        json_decref(list);
        return NULL;
    }
    return json_pack("{ss so}", "type",
                     levels == 1 ? "piecewiseLinearFunction" : "colorTransferFunction", "points",
                     list);
}

static json_t *document_of(const opr_transfer_params *p)
{
    static const char *const samplings[] = {NULL, "linear", "nearest", "cubic"};
    const opr_material *m = &p->material;
    // clang-format off
    json_t *component = json_pack("{sb s{sf sf sf sf} sf so so so}",
        "shade", p->lighting != OPR_LIGHTING_OFF,
        "lighting", "ambient", m->ambient, "diffuse", m->diffuse, "specular", m->specular,
                    "specularPower", m->specular_power,
        "scalarOpacityUnitDistance", p->opacity_unit_mm,
        "rgbTransferFunction", curve_of(p->color, p->color_count, 3, p->logarithmic),
        "scalarOpacity", curve_of(p->opacity, p->opacity_count, 1, p->logarithmic),
        "gradientOpacity", curve_of(p->gradient_opacity, p->gradient_opacity_count, 1, false));
    return json_pack("{ss s[{s[ff] ss s[o]}]}", "@schema", schema, "volumeProperties",
        "effectiveRange", p->opacity[0].value, p->opacity[p->opacity_count - 1].value,
        "interpolationType", samplings[p->sampling],
        "components", component);
    // clang-format on
}

opr_status opr_transfer_encode(const opr_transfer *transfer, void **bytes, size_t *size,
                               opr_error *err)
{
    if (!transfer || !bytes || !size)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_transfer_encode: `transfer`, `bytes` or `size` is NULL");
    json_t *document = document_of(opr_transfer_describe(transfer));
    char *text = *bytes = document ? json_dumps(document, JSON_INDENT(2)) : NULL;
    json_decref(document);
    if (!text)
        return OPR_FAIL(err, OPR_ERR_MEMORY, "out of memory while writing a transfer function");
    *size = strlen(text) + 1;
    text[*size - 1] = '\n';
    return OPR_OK;
}

opr_status opr_transfer_save(const char *path, const opr_transfer *transfer, opr_error *err)
{
    if (!path || !transfer)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_transfer_save: `path` or `transfer` is NULL");
    void *text = NULL;
    size_t size = 0;
    OPR_TRY(opr_blame(path, opr_transfer_encode(transfer, &text, &size, err), err));
    const opr_status status = opr_file_write(path, text, size, err);
    free(text);
    return status;
}
