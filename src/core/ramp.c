// A transfer function that rises across a range of values, and the range that suits a volume.
#include "base/common.h"
#include "core/colormap.h"
#include "core/percentiles.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { POINTS = 65, MOST_DECADES = 6 };

static opr_values above(opr_values sorted, double floor)
{
    while (sorted.count && *sorted.at <= floor) {
        sorted.at++;
        sorted.count--;
    }
    return sorted;
}

// Turns the values around, so that the bright ones are the high ones.
static void negate(opr_values *self)
{
    for (size_t i = 0; i < self->count; i++)
        self->at[i] = -self->at[i];
    *self = (opr_values){self->at, self->count, -self->max, -self->min};
    opr_values_sort(self);
}

static bool is_inverted(const opr_volume *volume, const opr_ramp_params *p)
{
    return opr_volume_describe(volume)->low_is_bright && !p->logarithmic;
}

// Then colour tells the values, and opacity need not.
static bool has_many_colors(const opr_ramp_params *p)
{
    return p->colormap || p->channel == OPR_CHANNEL_RGB;
}

// The upper end is taken among what stands above the background, which may be nearly everything.
static void choose_range(const opr_ramp_params *p, bool diverges, opr_values sorted,
                         double range[2])
{
    if (p->logarithmic)
        sorted = above(sorted, 0);
    if (!sorted.count)
        return;
    const bool hides_background =
        !has_many_colors(p) && p->mode != OPR_MODE_MINIMUM && p->mode != OPR_MODE_AVERAGE;
    range[0] = opr_percentile(sorted, hides_background ? 0.5 : 0.002);
    const opr_values rest = above(sorted, range[0]);
    if (rest.count)
        range[1] = opr_percentile(rest, 0.998);
    if (diverges && sorted.min < 0 && sorted.max > 0) {
        // Each sign is judged by itself, since a background of 0 may outnumber either.
        const opr_values positive = above(sorted, 0);
        opr_values negative = sorted;
        negative.count -= above(sorted, -DBL_TRUE_MIN).count;
        range[1] = fmax(negative.count ? -opr_percentile(negative, 0.002) : -sorted.min,
                        positive.count ? opr_percentile(positive, 0.998) : sorted.max);
        range[0] = -range[1];
    }
}

// Many writers give the whole range of the voxels' type, in which the data would be lost.
static void prefer_stated_range(const opr_volume *volume, const opr_ramp_params *p, double range[2])
{
    const opr_volume_facts *facts = opr_volume_describe(volume);
    if (facts->content != OPR_CONTENT_FLUORESCENCE || !facts->channels || p->channel < 0 ||
        p->logarithmic || p->mode == OPR_MODE_AVERAGE || p->mode == OPR_MODE_MINIMUM)
        return;
    const double *window = facts->channels[p->channel].window;
    if (window[0] < window[1] && range[1] - window[0] > (window[1] - window[0]) / 8)
        memcpy(range, window, 2 * sizeof *range);
}

static opr_status find_range(const opr_volume *volume, opr_ramp_params *p, bool diverges,
                             opr_error *err)
{
    double *range = p->range;
    opr_values found;
    const opr_status status =
        opr_values_collect(volume, p->channel, p->frame, p->mode == OPR_MODE_AVERAGE, &found, err);
    if (status == OPR_OK) {
        if (is_inverted(volume, p))
            negate(&found);
        range[0] = found.min;
        range[1] = found.max;
        choose_range(p, diverges, found, range);
    }
    free(found.at);
    OPR_TRY(status);
    if (p->logarithmic && !(range[1] > 0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "no value is above 0, so none has a logarithm; use a linear scale");
    const double width = range[1] != 0 ? fabs(range[1]) / 2 : 1;
    // With one value there is nothing to see, unless it is the brightness of many colours.
    if (found.min == found.max && (p->channel != OPR_CHANNEL_RGB || found.max == 0))
        range[1] += width;
    else if (range[0] >= range[1])
        range[0] = range[1] - width;
    if (p->logarithmic)
        range[0] = fmax(range[0], range[1] * pow(10, -MOST_DECADES));
    if (is_inverted(volume, p))
        memcpy(range, (double[]){-range[1], -range[0]}, sizeof p->range);
    prefer_stated_range(volume, p, range);
    return OPR_OK;
}

// A projection shows an entry as it stands, so there a colour map is opaque for all but its
// faintest values. Opacity adds up along the ray, and needs to start gently.
static double opacity_at(const opr_ramp_params *p, bool diverges, double t)
{
    const double strength = diverges ? fabs(2 * t - 1) : t;
    if (p->mode == OPR_MODE_COMPOSITE || p->mode == OPR_MODE_ISO)
        return 0.4 * strength * strength;
    return has_many_colors(p) ? fmin(12 * strength, 1) : strength;
}

// Where low values are the bright ones, the brightest along a ray is the least.
static opr_mode mode_for(const opr_volume *volume, const opr_ramp_params *p)
{
    if (!is_inverted(volume, p))
        return p->mode;
    return p->mode == OPR_MODE_MAXIMUM   ? OPR_MODE_MINIMUM
           : p->mode == OPR_MODE_MINIMUM ? OPR_MODE_MAXIMUM
                                         : p->mode;
}

static opr_status create(const opr_volume *volume, const opr_ramp_params *p,
                         const opr_colormap *map, opr_transfer **out, opr_error *err)
{
    const double low = p->range[0], high = p->range[1];
    if (!(low < high) || !isfinite(high - low) || (p->logarithmic && low <= 0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the range is %g to %g; it must rise%s", low, high,
                        p->logarithmic ? ", and start above 0 to be logarithmic" : "");
    opr_opacity_point opacity[POINTS];
    opr_color_point color[POINTS];
    for (int i = 0; i < POINTS; i++) {
        const double t = i / (POINTS - 1.0);
        const double value = p->logarithmic ? low * pow(high / low, t) : low + t * (high - low);
        const double brightness = is_inverted(volume, p) ? 1 - t : t;
        opacity[i] = (opr_opacity_point){
            value, opacity_at(p, map && opr_colormap_diverges(map), brightness)};
        color[i] = (opr_color_point){value, {p->rgb[0], p->rgb[1], p->rgb[2]}};
        if (map)
            opr_colormap_color(map, brightness, color[i].rgb);
    }
    return opr_transfer_create(
        opr_transfer_params(.opacity = opacity, .opacity_count = POINTS, .color = color,
                            .color_count = map ? POINTS : 1, .mode = mode_for(volume, p),
                            .opacity_unit_mm = opr_volume_diagonal_mm(volume) / 300,
                            .lighting =
                                p->mode == OPR_MODE_ISO ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
                            .material = {0.55, 0.65, 0.15, 24}, .logarithmic = p->logarithmic),
        out, err);
}

opr_status opr_transfer_create_ramp(const opr_volume *volume, const opr_ramp_params *params,
                                    opr_transfer **out, opr_error *err)
{
    if (!volume || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_transfer_create_ramp: `volume` or `out` is NULL");
    *out = NULL;
    opr_ramp_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_ramp_params, &p, params ? params : opr_ramp_params(), err));
    p.mode = p.mode ? p.mode : OPR_MODE_COMPOSITE;
    if (p.rgb[0] == 0 && p.rgb[1] == 0 && p.rgb[2] == 0)
        p.rgb[0] = p.rgb[1] = p.rgb[2] = 1;
    const opr_colormap *map = p.colormap ? opr_colormap_named(p.colormap) : NULL;
    if (p.colormap && !map)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "there is no colour map \"%s\"; opr_colormap_at() lists them", p.colormap);
    if (p.range[0] == 0 && p.range[1] == 0)
        OPR_TRY(find_range(volume, &p, map && opr_colormap_diverges(map), err));
    return create(volume, &p, map, out, err);
}
