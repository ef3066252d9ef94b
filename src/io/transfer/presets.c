// The built-in transfer functions. All but that for labels are Slicer .vp files in data/presets/.
#include "base/common.h"
#include "base/vector.h"
#include "io/transfer/fit.h"
#include "io/transfer/slicer_vp.h"

#include <opalray/io.h>

enum { MAX_POINTS = 32 };

typedef struct preset {
    opr_preset about;
    const char *text;
    bool relative; // its values and opacity unit are scaled to the volume
} preset;

extern const char opr_preset_ct_bone[], opr_preset_ct_angio[], opr_preset_ct_soft[],
    opr_preset_ct_lung[], opr_preset_ct_skin[], opr_preset_x_ray[], opr_preset_mri[],
    opr_preset_mri_glass[], opr_preset_fire[];

static const preset presets[] = {
    {{"ct-bone", "bone alone"}, opr_preset_ct_bone, false},
    {{"ct-angio", "vessels with contrast, and bone"}, opr_preset_ct_angio, false},
    {{"ct-soft", "muscle and organs, without the fat"}, opr_preset_ct_soft, false},
    {{"ct-lung", "lung tissue, inside faint ribs"}, opr_preset_ct_lung, false},
    {{"ct-skin", "translucent skin over bone"}, opr_preset_ct_skin, false},
    {{"x-ray", "a radiograph, from CT"}, opr_preset_x_ray, false},
    {{"mri", "the solid outer surface"}, opr_preset_mri, true},
    {{"mri-glass", "boundaries only, to see what is inside"}, opr_preset_mri_glass, true},
    {{"fire", "an unlit glow, for simulations and fluorescence"}, opr_preset_fire, true},
    {{"labels", "a segmentation, with a colour for each label"}, NULL, true},
};

const opr_preset *opr_preset_at(size_t index)
{
    return index < OPR_COUNT(presets) ? &presets[index].about : NULL;
}

static double unit_for(const opr_volume *volume)
{
    double from[3], to[3];
    opr_volume_bounds(volume, from, to);
    return distance_between(to, from) / 300;
}

static opr_status stretch(const opr_transfer *unit, const opr_volume *volume, int channel,
                          opr_transfer **out, opr_error *err)
{
    opr_span window;
    OPR_TRY(opr_fit_window(volume, channel, &window, err));
    const double low = window.low, width = window.high - window.low;
    opr_transfer_params p = *opr_transfer_describe(unit);
    opr_opacity_point opacity[MAX_POINTS], gradient[MAX_POINTS];
    opr_color_point color[MAX_POINTS];
    for (size_t i = 0; i < MAX_POINTS; i++) {
        if (i < p.opacity_count)
            opacity[i] =
                (opr_opacity_point){low + p.opacity[i].value * width, p.opacity[i].opacity};
        if (i < p.gradient_opacity_count)
            gradient[i] = (opr_opacity_point){p.gradient_opacity[i].value * width,
                                              p.gradient_opacity[i].opacity};
        if (i < p.color_count) {
            color[i] = p.color[i];
            color[i].value = low + p.color[i].value * width;
        }
    }
    p.opacity = opacity;
    p.gradient_opacity = gradient;
    p.color = color;
    p.opacity_unit_mm = unit_for(volume);
    return opr_transfer_create(&p, out, err);
}

opr_status opr_transfer_create_preset(const char *name, const opr_volume *volume, int channel,
                                      opr_transfer **out, opr_error *err)
{
    if (!name || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_transfer_create_preset: `name` or `out` is NULL");
    *out = NULL;
    const preset *p = presets;
    while (p < presets + OPR_COUNT(presets) && strcmp(p->about.name, name) != 0)
        p++;
    if (p == presets + OPR_COUNT(presets))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "there is no preset \"%s\"; opr_preset_at() lists them", name);
    OPR_TRY(p->relative ? opr_fit_check(volume, err) : OPR_OK);
    if (!p->text)
        return opr_transfer_create_default(volume,
                                           opr_default_params(.channel = channel,
                                                              .frame = OPR_ALL_FRAMES,
                                                              .content = OPR_CONTENT_LABELS),
                                           out, err);
    if (!p->relative)
        return opr_vp_parse(name, p->text, strlen(p->text), out, err);
    opr_transfer *unit = NULL;
    OPR_TRY(opr_vp_parse(name, p->text, strlen(p->text), &unit, err));
    const opr_status status = stretch(unit, volume, channel, out, err);
    opr_transfer_destroy(&unit);
    return status;
}
