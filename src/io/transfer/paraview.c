// ParaView's colour-map presets.
#include "io/formats.h"
#include "io/transfer/curve.h"
#include "io/transfer/loose_json.h"

#include <math.h>

typedef struct map {
    opr_curve color, opacity;
    bool logarithmic, ciede2000;
} map;

// ParaView sorts the keys, so a long list of "Points" or "Annotations" can push "RGBPoints" beyond
// the first bytes, from which the format is recognised.
bool opr_paraview_sniff(const opr_input *input)
{
    return opr_loose_mentions(input, "\"RGBPoints\"") ||
           opr_loose_mentions(input, "\"IndexedColors\"") ||
           opr_loose_mentions(input, "\"ColorSpace\"");
}

// ---- Reading ----

static opr_status find_preset(const json_t *root, const json_t **out, opr_error *err)
{
    const json_t *categorical = NULL;
    for (size_t i = 0; i < (json_is_array(root) ? json_array_size(root) : 1); i++) {
        *out = json_is_array(root) ? json_array_get(root, i) : root;
        const bool indexed = json_array_size(json_object_get(*out, "IndexedColors")) > 0;
        if (!indexed && json_object_get(*out, "RGBPoints"))
            return OPR_OK;
        if (indexed && !categorical)
            categorical = *out;
    }
    if (!categorical)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has neither \"RGBPoints\" nor \"volumeProperties\"; export a colour map "
                        "from ParaView or a volume property from 3D Slicer");
    const char *name = json_string_value(json_object_get(categorical, "Name"));
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "\"%.60s\" is a categorical colour map (\"IndexedColors\"), which is not "
                    "supported; export a continuous one",
                    name ? name : "unnamed");
}

static opr_status read_curve(const json_t *preset, const char *key, bool is_color, opr_curve *curve,
                             opr_error *err)
{
    const json_t *numbers = NULL;
    OPR_TRY(opr_loose_member(preset, key, JSON_ARRAY, &numbers, err));
    for (size_t i = 0; i < json_array_size(numbers); i += 4) {
        double v[4];
        if (!opr_loose_numbers(numbers, i, 4, v))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "point %zu of \"%s\" is not four numbers; give %s for each", i / 4 + 1,
                            key,
                            is_color ? "x, red, green, blue" : "x, opacity, midpoint, sharpness");
        const opr_node color = {v[0], {v[1], v[2], v[3]}, .midpoint = 0.5};
        const opr_node opacity = {v[0], {v[1]}, .midpoint = v[2], .sharpness = v[3]};
        OPR_TRY(opr_curve_add(curve, key, is_color ? color : opacity, err));
    }
    opr_curve_sort(curve);
    return OPR_OK;
}

static opr_status read_space(const json_t *preset, map *self, opr_error *err)
{
    static const char *const names[] = {[OPR_BLEND_RGB] = "RGB",
                                        [OPR_BLEND_HSV] = "HSV",
                                        [OPR_BLEND_HSV_WRAP] = "Wrapped",
                                        [OPR_BLEND_LAB] = "Lab CIELAB Lab/CIEDE2000",
                                        [OPR_BLEND_DIVERGING] = "Diverging",
                                        [OPR_BLEND_STEP] = "Step"};
    const char *name = "RGB";
    bool wrap = false;
    OPR_TRY(opr_loose_string(preset, "ColorSpace", &name, err));
    OPR_TRY(opr_loose_flag(preset, "HSVWrap", &wrap, err));
    self->ciede2000 = opr_text_is(opr_text_string(name), "Lab/CIEDE2000");
    for (size_t i = 0; i < OPR_COUNT(names); i++)
        if (opr_text_among(opr_text_string(name), names[i])) {
            self->color.blend = i == OPR_BLEND_HSV && wrap ? OPR_BLEND_HSV_WRAP : (opr_blend)i;
            return OPR_OK;
        }
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "the \"ColorSpace\" \"%.60s\" is not supported; use RGB, HSV, Lab, "
                    "Lab/CIEDE2000, Diverging or Step",
                    name);
}

static opr_status read_map(const json_t *root, map *self, opr_error *err)
{
    const json_t *preset = NULL;
    OPR_TRY(find_preset(root, &preset, err));
    OPR_TRY(read_space(preset, self, err));
    OPR_TRY(opr_loose_flag(preset, "UseLogScale", &self->logarithmic, err));
    OPR_TRY(read_curve(preset, "Points", false, &self->opacity, err));
    OPR_TRY(read_curve(preset, "RGBPoints", true, &self->color, err));
    return self->color.count ? OPR_OK : opr_loose_fail("RGBPoints", "one point or more", err);
}

// ---- Fitting to the volume ----

static opr_span span_of(const opr_curve *curve)
{
    return (opr_span){curve->nodes[0].x, curve->nodes[curve->count - 1].x};
}

static bool is_unit(opr_span span)
{
    return (span.low == 0 || span.low == -1) && span.high == 1;
}

// Whether a range is a placeholder, to be stretched over the data. A map with opacities was
// probably saved for real data, so for it only 0..1 and -1..1 count.
static bool is_nominal(opr_span span, bool has_opacity)
{
    if (has_opacity)
        return is_unit(span);
    return (span.low >= -1 && span.high <= 1) || (span.low == 0 && span.high == 255);
}

// A log scale cannot reach zero. Like ParaView, use the top four decades of such a range.
static opr_span loggable(opr_span span)
{
    return span.low <= 0 && span.high > 0 ? (opr_span){span.high * 1e-4, span.high} : span;
}

// Rescales the nodes from the range `from` to the range `to`. Nodes outside it are clamped.
static void stretch(opr_curve *curve, opr_span from, opr_span to, bool logarithmic)
{
    curve->logarithmic = logarithmic && to.low > 0;
    const bool from_log = logarithmic && from.low > 0;
    const opr_span scale = from_log ? (opr_span){log(from.low), log(from.high)} : from;
    for (size_t i = 0; i < curve->count; i++) {
        const double x = fmin(fmax(curve->nodes[i].x, from.low), from.high);
        const double offset = (from_log ? log(x) : x) - scale.low;
        const double t = offset > 0 ? offset / (scale.high - scale.low) : 0;
        curve->nodes[i].x = opr_curve_between(curve, to, t);
    }
}

static opr_status fit(map *self, opr_span data, opr_error *err)
{
    opr_curve *color = &self->color, *opacity = &self->opacity;
    const opr_span own = span_of(color);
    const bool nominal =
        own.low == own.high || is_nominal(own, opacity->count > 0) || !opr_spans_overlap(own, data);
    const opr_span target = !nominal ? own : self->logarithmic ? loggable(data) : data;
    if (nominal)
        stretch(color, own, target, self->logarithmic);

    if (!opacity->count)
        for (int end = 0; end < 2; end++)
            OPR_TRY(opr_curve_add(opacity, "Points", (opr_node){end, {end}, .midpoint = 0.5}, err));
    // The opacity curve is rescaled with the colours, unless its range is clearly a different one.
    const opr_span theirs = span_of(opacity);
    const bool inside = theirs.low >= own.low && theirs.high <= own.high;
    if (is_unit(theirs))
        stretch(opacity, theirs, target, self->logarithmic);
    else if (nominal && (inside || !opr_spans_overlap(theirs, data)))
        stretch(opacity, inside ? own : theirs, target, self->logarithmic);
    color->logarithmic = self->logarithmic && span_of(color).low > 0;
    opacity->logarithmic = self->logarithmic && span_of(opacity).low > 0;
    return OPR_OK;
}

static opr_status convert(const json_t *root, map *self, const opr_volume *volume, int channel,
                          opr_transfer **out, opr_error *err)
{
    opr_span data;
    OPR_TRY(read_map(root, self, err));
    OPR_TRY(opr_fit_range(volume, channel, &data, err));
    OPR_TRY(fit(self, data, err));
    if (self->ciede2000)
        OPR_TRY(opr_curve_follow_ciede2000(&self->color, err));
    OPR_TRY(opr_curve_tabulate(&self->color, 3, err));
    OPR_TRY(opr_curve_tabulate(&self->opacity, 1, err));
    const opr_transfer_params params = {
        .struct_size = sizeof params,
        .opacity = (const opr_opacity_point *)self->opacity.points,
        .opacity_count = self->opacity.point_count,
        .color = (const opr_color_point *)self->color.points,
        .color_count = self->color.point_count,
        .opacity_unit_mm = opr_fit_cell_mm(volume),
        .logarithmic = self->color.logarithmic && self->opacity.logarithmic,
    };
    return opr_transfer_create(&params, out, err);
}

opr_status opr_paraview_read(opr_text text, const opr_volume *volume, int channel,
                             opr_transfer **out, opr_error *err)
{
    json_t *root = NULL;
    OPR_TRY(opr_loose_parse(text, &root, err));
    map self = {0};
    const opr_status status = convert(root, &self, volume, channel, out, err);
    opr_curve_free(&self.color);
    opr_curve_free(&self.opacity);
    json_decref(root);
    return status;
}
