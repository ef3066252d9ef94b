#include "document/channel_style.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

static void include(double span[2], double from, double to)
{
    span[0] = fmin(span[0], from);
    span[1] = fmax(span[1], to);
}

void transfer_span(const opr_transfer_params *property, double span[2])
{
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (const opr_opacity_point *p = property->opacity + 1;
         p < property->opacity + property->opacity_count; p++)
        if (p[-1].opacity != p->opacity)
            include(span, p[-1].value, p->value);
    for (const opr_color_point *p = property->color + 1;
         p < property->color + property->color_count; p++)
        if (p[-1].rgb[0] != p->rgb[0] || p[-1].rgb[1] != p->rgb[1] || p[-1].rgb[2] != p->rgb[2])
            include(span, p[-1].value, p->value);
    if (!(span[0] < span[1]))
        include(span, property->opacity[0].value,
                property->opacity[property->opacity_count - 1].value);
    if (!(span[0] < span[1]))
        span[1] = span[0] + fmax(fabs(span[0]), 1);
}

double span_share(const double span[2], bool logarithmic, double value)
{
    return logarithmic && span[0] > 0 ? log(value / span[0]) / log(span[1] / span[0])
                                      : (value - span[0]) / (span[1] - span[0]);
}

double span_value(const double span[2], bool logarithmic, double share)
{
    return logarithmic && span[0] > 0 ? span[0] * pow(span[1] / span[0], share)
                                      : span[0] + share * (span[1] - span[0]);
}

// The points of one channel, by rising value. Equal ones keep their order, and make a step.
static size_t sort_points(const channel_point_list *list, int channel,
                          const channel_point *out[MAX_ENTRIES])
{
    size_t count = 0;
    for (int i = 0; i < list->count; i++) {
        const channel_point *point = &list->items[i];
        if (point->channel != channel_number(channel))
            continue;
        size_t place = count++;
        for (; place > 0 && out[place - 1]->value > point->value; place--)
            out[place] = out[place - 1];
        out[place] = point;
    }
    return count;
}

static opr_status replace_curves(const channel_settings *styles, int channel,
                                 opr_transfer_params property, opr_transfer **out, opr_error *err)
{
    const channel_point *points[MAX_ENTRIES];
    const channel_color *one = CHANNEL_FIND(&styles->colors, channel);
    opr_opacity_point opacity[MAX_ENTRIES];
    opr_color_point color[MAX_ENTRIES];
    for (size_t i = 0, count = sort_points(&styles->opacity_points, channel, points); i < count;
         i++) {
        opacity[i] = (opr_opacity_point){points[i]->value, points[i]->levels[0]};
        property.opacity = opacity;
        property.opacity_count = count;
    }
    if (one) {
        color[0] =
            (opr_color_point){property.opacity->value, {one->rgb[0], one->rgb[1], one->rgb[2]}};
        property.color = color;
        property.color_count = 1;
    }
    for (size_t i = 0, count = sort_points(&styles->color_points, channel, points); i < count;
         i++) {
        color[i] = (opr_color_point){
            points[i]->value, {points[i]->levels[0], points[i]->levels[1], points[i]->levels[2]}};
        property.color = color;
        property.color_count = count;
    }
    return opr_transfer_create(&property, out, err);
}

static double stretched(const double from[2], const double to[2], bool logarithmic, double value)
{
    return logarithmic && value <= 0
               ? value
               : span_value(to, logarithmic, span_share(from, logarithmic, value));
}

opr_status style_channel(const channel_settings *styles, int channel, const double *range,
                         opr_transfer_params property, opr_transfer **out, opr_error *err)
{
    const channel_range *own = CHANNEL_FIND(&styles->ranges, channel);
    range = own ? own->ends : range;
    if (!range)
        return replace_curves(styles, channel, property, out, err);
    if (property.logarithmic && range[0] <= 0)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "a logarithmic transfer function needs a `channel-range` that starts above 0");
    const size_t bytes = property.opacity_count * sizeof *property.opacity +
                         property.color_count * sizeof *property.color;
    opr_opacity_point *opacity = malloc(bytes);
    if (!opacity)
        return opr_fail_memory(err, bytes, "a transfer function");
    opr_color_point *color = (opr_color_point *)(opacity + property.opacity_count);
    double span[2];
    transfer_span(&property, span);
    for (size_t i = 0; i < property.opacity_count; i++) {
        opacity[i] = property.opacity[i];
        opacity[i].value = stretched(span, range, property.logarithmic, opacity[i].value);
    }
    for (size_t i = 0; i < property.color_count; i++) {
        color[i] = property.color[i];
        color[i].value = stretched(span, range, property.logarithmic, color[i].value);
    }
    property.opacity = opacity;
    property.color = color;
    const opr_status status = replace_curves(styles, channel, property, out, err);
    free(opacity);
    return status;
}
