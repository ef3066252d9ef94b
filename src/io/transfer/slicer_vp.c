// Nine lines: interpolation, shade, diffuse, ambient, specular, specular power, and then the
// curves for opacity, gradient opacity and colour. An empty line keeps VTK's default.
#include "io/transfer/slicer_vp.h"

#include "io/formats.h"

enum { INTERPOLATION, SHADE, DIFFUSE, AMBIENT, SPECULAR, SPECULAR_POWER, SETTINGS };
enum { OPACITY, GRADIENT, COLOR, CURVES };

typedef struct curve {
    double *numbers;
    size_t count, capacity;
} curve;

bool opr_vp_sniff(const opr_input *input)
{
    opr_text text = input->text, line;
    double value = 0;
    for (int i = 0; i < SETTINGS; i++)
        if (!opr_text_line(&text, &line) || !opr_parse_double(line, &value) ||
            (i <= SHADE && !opr_text_among(line, "0 1")))
            return false;
    return opr_text_line(&text, &line) && opr_text_contains(line, " ");
}

static opr_status next_line(opr_text *text, opr_text *line, opr_error *err)
{
    if (opr_text_line(text, line))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is cut short: a Slicer .vp file has nine lines" OPR_AGAIN);
}

static opr_status parse_setting(opr_text line, int index, double *value, opr_error *err)
{
    if (!opr_text_size(line))
        return OPR_OK;
    opr_text rest = line;
    OPR_TRY(opr_text_double(&rest, value, err));
    // Interpolation 2 is cubic.
    if (index <= SHADE && *value != 0 && *value != 1 && (index == SHADE || *value != 2))
        return opr_text_unexpected(line, "0 or 1", err);
    return opr_text_size(rest) ? opr_text_unexpected(line, "one number", err) : OPR_OK;
}

// The line starts with a count of numbers, not of points.
static opr_status parse_curve(opr_text line, size_t per_point, curve *out, opr_error *err)
{
    if (!opr_text_size(line))
        return OPR_OK;
    int64_t stated = 0;
    OPR_TRY(opr_text_integer(&line, &stated, err));
    while (opr_text_size(line)) {
        OPR_TRY(opr_reserve(&out->numbers, &out->capacity, out->count + 1, sizeof(double), err));
        OPR_TRY(opr_text_double(&line, &out->numbers[out->count++], err));
    }
    if ((int64_t)out->count != stated || out->count % per_point)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "line %zu announces %lld numbers and has %zu; make both the same multiple "
                        "of %zu",
                        opr_text_line_number(line), (long long)stated, out->count, per_point);
    return OPR_OK;
}

opr_status opr_vp_create(opr_transfer_params params, opr_transfer **out, opr_error *err)
{
    static const opr_opacity_point opaque = {0, 1};
    static const opr_color_point grey_ramp[] = {{0, {0, 0, 0}}, {1024, {1, 1, 1}}};
    params.struct_size = sizeof params;
    if (!params.opacity_count) {
        params.opacity = &opaque;
        params.opacity_count = 1;
    }
    if (!params.color_count) {
        params.color = grey_ramp;
        params.color_count = OPR_COUNT(grey_ramp);
    }
    // An all-zero material means "default" in our API. Setting the specular power avoids that, and
    // has no effect while the specular coefficient is 0.
    opr_material *m = &params.material;
    if (m->ambient == 0 && m->diffuse == 0 && m->specular == 0 && m->specular_power == 0)
        m->specular_power = 1;
    return opr_restate(opr_transfer_create(&params, out, err), OPR_ERR_ARGUMENT, OPR_ERR_FORMAT,
                       err);
}

static opr_status create(const double *settings, const curve *curves, opr_transfer **out,
                         opr_error *err)
{
    const opr_transfer_params params = {
        .opacity = (const opr_opacity_point *)curves[OPACITY].numbers,
        .opacity_count = curves[OPACITY].count / 2,
        .color = (const opr_color_point *)curves[COLOR].numbers,
        .color_count = curves[COLOR].count / 4,
        .gradient_opacity = (const opr_opacity_point *)curves[GRADIENT].numbers,
        .gradient_opacity_count = curves[GRADIENT].count / 2,
        .opacity_unit_mm = 1,
        .lighting = settings[SHADE] != 0 ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
        .sampling = settings[INTERPOLATION] == 2   ? OPR_SAMPLING_CUBIC
                    : settings[INTERPOLATION] == 1 ? OPR_SAMPLING_LINEAR
                                                   : OPR_SAMPLING_NEAREST,
        .material = {settings[AMBIENT], settings[DIFFUSE], settings[SPECULAR],
                     settings[SPECULAR_POWER]},
    };
    return opr_vp_create(params, out, err);
}

static opr_status parse(opr_text text, curve *curves, opr_transfer **out, opr_error *err)
{
    double settings[SETTINGS] = {
        [DIFFUSE] = 0.7, [AMBIENT] = 0.1, [SPECULAR] = 0.2, [SPECULAR_POWER] = 10};
    opr_text line;
    for (int i = 0; i < SETTINGS; i++) {
        OPR_TRY(next_line(&text, &line, err));
        OPR_TRY(parse_setting(line, i, &settings[i], err));
    }
    for (int i = 0; i < CURVES; i++) {
        OPR_TRY(next_line(&text, &line, err));
        OPR_TRY(parse_curve(line, i == COLOR ? 4 : 2, &curves[i], err));
    }
    return create(settings, curves, out, err);
}

opr_status opr_vp_read(opr_text text, const opr_volume *volume, int channel, opr_transfer **out,
                       opr_error *err)
{
    (void)volume, (void)channel;
    curve curves[CURVES] = {0};
    const opr_status status = parse(text, curves, out, err);
    for (int i = 0; i < CURVES; i++)
        free(curves[i].numbers);
    return status;
}

opr_status opr_vp_parse(const char *name, const char *text, size_t size, opr_transfer **out,
                        opr_error *err)
{
    *out = NULL;
    return opr_blame(name, opr_vp_read(opr_text_of(text, size), NULL, 0, out, err), err);
}
