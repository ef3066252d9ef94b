// 3D Slicer's .vp.json: a vtkVolumeProperty, with one component for each channel.
#include "io/formats.h"
#include "io/transfer/curve.h"
#include "io/transfer/loose_json.h"
#include "io/transfer/slicer_vp.h"

#include <math.h>

enum { OPACITY, GRADIENT, COLOR, CURVES };

bool opr_vp_json_sniff(const opr_input *input)
{
    return opr_loose_mentions(input, "\"volumeProperties\"") ||
           opr_loose_mentions(input, "volume-property-schema");
}

// Returns the key that is missing or wrong, or NULL.
static const char *read_node(const json_t *point, bool is_rgb, opr_node *node)
{
    const json_t *color = json_object_get(point, "color");
    *node = (opr_node){.x = NAN, .levels = {NAN}, .midpoint = 0.5};
    if (opr_loose_number(point, "x", &node->x, NULL) != OPR_OK || isnan(node->x))
        return "x";
    if (opr_loose_number(point, "midpoint", &node->midpoint, NULL) != OPR_OK)
        return "midpoint";
    if (opr_loose_number(point, "sharpness", &node->sharpness, NULL) != OPR_OK)
        return "sharpness";
    if (is_rgb)
        return opr_loose_numbers(color, 0, 3, node->levels) ? NULL : "color";
    if (opr_loose_number(point, "y", node->levels, NULL) != OPR_OK || isnan(node->levels[0]))
        return "y";
    node->levels[1] = node->levels[2] = node->levels[0];
    return NULL;
}

static opr_status read_curve(const json_t *component, const char *key, bool is_rgb,
                             opr_curve *curve, opr_error *err)
{
    const json_t *function = NULL;
    OPR_TRY(opr_loose_member(component, key, JSON_OBJECT, &function, err));
    const json_t *points = json_object_get(function, "points");
    if (function && !json_is_array(points))
        return opr_loose_fail(key, "an object with an array of \"points\"", err);
    for (size_t i = 0; i < json_array_size(points); i++) {
        opr_node node;
        const char *wrong = read_node(json_array_get(points, i), is_rgb, &node);
        if (wrong)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "point %zu of \"%s\" lacks a valid \"%s\"; correct it or export the "
                            "file again",
                            i + 1, key, wrong);
        OPR_TRY(opr_curve_add(curve, key, node, err));
    }
    opr_curve_sort(curve);
    return OPR_OK;
}

static opr_status read_curves(const json_t *component, opr_curve *curves, opr_error *err)
{
    bool no_gradient = false;
    OPR_TRY(opr_loose_flag(component, "disableGradientOpacity", &no_gradient, err));
    OPR_TRY(read_curve(component, "scalarOpacity", false, &curves[OPACITY], err));
    if (!no_gradient)
        OPR_TRY(read_curve(component, "gradientOpacity", false, &curves[GRADIENT], err));
    OPR_TRY(read_curve(component, "rgbTransferFunction", true, &curves[COLOR], err));
    if (!curves[COLOR].count)
        OPR_TRY(read_curve(component, "grayTransferFunction", false, &curves[COLOR], err));
    return OPR_OK;
}

static opr_status apply_weight(const json_t *component, opr_curve *opacity, opr_error *err)
{
    double weight = 1;
    OPR_TRY(opr_loose_number(component, "componentWeight", &weight, err));
    if (weight < 0 || weight > 1)
        return opr_loose_fail("componentWeight", "from 0 to 1", err);
    for (size_t i = 0; i < opacity->count; i++)
        opacity->nodes[i].levels[0] *= weight;
    return OPR_OK;
}

static opr_status read_material(const json_t *component, opr_material *material, opr_error *err)
{
    static const char *const keys[] = {"ambient", "diffuse", "specular", "specularPower"};
    double terms[] = {0.1, 0.7, 0.2, 10};
    const json_t *lighting = NULL;
    OPR_TRY(opr_loose_member(component, "lighting", JSON_OBJECT, &lighting, err));
    for (size_t i = 0; i < OPR_COUNT(keys); i++) {
        OPR_TRY(opr_loose_number(lighting, keys[i], &terms[i], err));
        if (terms[i] < 0 || terms[i] > 1e4)
            return opr_loose_fail(keys[i], "from 0 to 10000", err);
    }
    *material = (opr_material){terms[0], terms[1], terms[2], terms[3]};
    return OPR_OK;
}

static opr_status read_settings(const json_t *property, const json_t *component,
                                opr_transfer_params *params, opr_error *err)
{
    const char *name = "linear";
    OPR_TRY(opr_loose_string(property, "interpolationType", &name, err));
    const opr_text sampling = opr_text_string(name);
    if (!opr_text_among(sampling, "nearest linear cubic"))
        return opr_loose_fail("interpolationType", "nearest, linear or cubic", err);
    params->sampling = opr_text_is(sampling, "nearest") ? OPR_SAMPLING_NEAREST
                       : opr_text_is(sampling, "cubic") ? OPR_SAMPLING_CUBIC
                                                        : OPR_SAMPLING_LINEAR;

    bool shade = false;
    OPR_TRY(opr_loose_flag(component, "shade", &shade, err));
    params->lighting = shade ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF;
    params->opacity_unit_mm = 1;
    OPR_TRY(
        opr_loose_number(component, "scalarOpacityUnitDistance", &params->opacity_unit_mm, err));
    if (params->opacity_unit_mm <= 0)
        return opr_loose_fail("scalarOpacityUnitDistance", "positive", err);
    return read_material(component, &params->material, err);
}

// `shared` says that one component serves every channel.
static opr_status find_component(const json_t *property, int channel, const json_t **out,
                                 bool *shared, opr_error *err)
{
    bool independent = true;
    OPR_TRY(opr_loose_flag(property, "independentComponents", &independent, err));
    const json_t *components = json_object_get(property, "components");
    const size_t count = json_array_size(components);
    *shared = count <= 1 || !independent || channel == OPR_CHANNEL_RGB;
    if (!*shared && (size_t)channel >= count)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %zu \"components\", and none for channel %d; add one, or use a file "
                        "with a single component",
                        count, channel);
    *out = json_array_get(components, *shared ? 0 : (size_t)channel);
    return json_is_object(*out) ? OPR_OK : opr_loose_fail("components", "an array of objects", err);
}

static opr_status convert(const json_t *root, int channel, opr_curve *curves, opr_transfer **out,
                          opr_error *err)
{
    const json_t *property = json_array_get(json_object_get(root, "volumeProperties"), 0);
    if (!json_is_object(property))
        return opr_loose_fail("volumeProperties", "an array of objects", err);
    const json_t *component = NULL;
    bool shared = false;
    opr_transfer_params params = {0};
    OPR_TRY(find_component(property, channel, &component, &shared, err));
    OPR_TRY(read_settings(property, component, &params, err));
    OPR_TRY(read_curves(component, curves, err));
    if (!shared)
        OPR_TRY(apply_weight(component, &curves[OPACITY], err));
    for (int i = 0; i < CURVES; i++)
        OPR_TRY(opr_curve_tabulate(&curves[i], i == COLOR ? 3 : 1, err));
    params.opacity = (const opr_opacity_point *)curves[OPACITY].points;
    params.opacity_count = curves[OPACITY].point_count;
    params.gradient_opacity = (const opr_opacity_point *)curves[GRADIENT].points;
    params.gradient_opacity_count = curves[GRADIENT].point_count;
    params.color = (const opr_color_point *)curves[COLOR].points;
    params.color_count = curves[COLOR].point_count;
    return opr_vp_create(params, out, err);
}

opr_status opr_vp_json_read(opr_text text, const opr_volume *volume, int channel,
                            opr_transfer **out, opr_error *err)
{
    (void)volume;
    json_t *root = NULL;
    OPR_TRY(opr_loose_parse(text, &root, err));
    opr_curve curves[CURVES] = {0};
    const opr_status status = convert(root, channel, curves, out, err);
    for (int i = 0; i < CURVES; i++)
        opr_curve_free(&curves[i]);
    json_decref(root);
    return status;
}
