#include "document/overlay.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

// Without an edge, an overlay fades in up to this share of the function's greatest opacity. A ramp
// gets there a fifth of the way along its range.
static const double faint = 0.04;

bool function_shows_low(const opr_transfer_params *function)
{
    return function->opacity[0].opacity > 0;
}

bool function_shows_high(const opr_transfer_params *function)
{
    return function->opacity[function->opacity_count - 1].opacity > 0;
}

static opr_status create_with(opr_transfer_params params, opr_opacity_point *points, size_t count,
                              opr_transfer **out, opr_error *err)
{
    params.opacity = points;
    params.opacity_count = count;
    const opr_status status = opr_transfer_create(&params, out, err);
    free(points);
    return status;
}

// With one colour, it is opacity that tells the values apart.
static double share_of(const opr_transfer_params *function, bool has_edge, double relative)
{
    if (function->color_count == 1)
        return function->mode == OPR_MODE_COMPOSITE ? sqrt(relative) : relative;
    return has_edge ? relative > 0 : fmin(relative / faint, 1);
}

opr_status overlay_function(const opr_transfer *transfer, overlay_style style, opr_transfer **out,
                            opr_error *err)
{
    opr_transfer_params params = *opr_transfer_describe(transfer);
    const opr_opacity_point *own = params.opacity;
    const size_t count = params.opacity_count;
    opr_opacity_point *points = calloc(2 * count, sizeof *points);
    if (!points)
        return opr_fail_memory(err, 2 * count * sizeof *points, "a transfer function");
    size_t clearest = 0, made = 0;
    double strongest = 1e-30;
    for (size_t i = 0; i < count; i++) {
        clearest = own[i].opacity < own[clearest].opacity ? i : clearest;
        strongest = fmax(strongest, own[i].opacity);
    }
    const bool is_signed = function_shows_low(&params) && function_shows_high(&params);
    for (size_t i = 0; i < count; i++) {
        const bool is_left_out = is_signed && (style.mode == OPR_MODE_MAXIMUM   ? i < clearest
                                               : style.mode == OPR_MODE_MINIMUM ? i > clearest
                                                                                : false);
        const double share = share_of(&params, style.has_edge, own[i].opacity / strongest);
        const opr_opacity_point next = {own[i].value, is_left_out ? 0 : style.strength * share};
        // An edge lies just beyond the last value that is clear.
        const opr_opacity_point last = made ? points[made - 1] : next;
        if (style.has_edge && params.color_count > 1 && (last.opacity > 0) != (next.opacity > 0))
            points[made++] = (opr_opacity_point){last.value + (next.value - last.value) *
                                                                  (next.opacity > 0 ? 0.01 : 0.99),
                                                 fmax(last.opacity, next.opacity)};
        points[made++] = next;
    }
    params.mode = style.mode;
    params.isosurface_count = 0;
    params.isosurfaces = NULL;
    return create_with(params, points, made, out, err);
}

static opr_opacity_point point_of(const opr_transfer *transfer, double value)
{
    double rgba[4];
    opr_transfer_evaluate(transfer, value, rgba);
    return (opr_opacity_point){value, rgba[3]};
}

opr_status threshold_function(const opr_transfer *transfer, double threshold, opr_transfer **out,
                              opr_error *err)
{
    const opr_transfer_params *params = opr_transfer_describe(transfer);
    const opr_opacity_point *own = params->opacity, *end = own + params->opacity_count;
    opr_opacity_point *points = calloc(params->opacity_count + 4, sizeof *points);
    if (!points)
        return opr_fail_memory(err, params->opacity_count * sizeof *points, "a transfer function");
    size_t made = 0;
    for (; own < end && own->value < -threshold; own++)
        points[made++] = *own;
    if (!params->logarithmic && (made || function_shows_low(params))) {
        points[made++] = point_of(transfer, -threshold);
        points[made++] = (opr_opacity_point){-threshold, 0};
    }
    points[made++] = (opr_opacity_point){threshold, 0};
    points[made++] = point_of(transfer, threshold);
    for (; own < end; own++)
        if (own->value > threshold)
            points[made++] = *own;
    return create_with(*params, points, made, out, err);
}
