#include "app/channel_style.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

const double *channel_row(const number_rows *rows, int channel)
{
    for (int i = rows->count - 1; i >= 0; i--)
        if (rows->rows[i][0] == channel_number(channel))
            return rows->rows[i] + 1;
    return NULL;
}

void channel_rows_remove(number_rows *rows, int channel)
{
    for (int i = rows->count - 1; i >= 0; i--)
        if (rows->rows[i][0] == channel_number(channel))
            rows_remove(rows, i);
}

bool channel_row_add(number_rows *rows, int channel, const double *numbers, int count)
{
    if (rows->count == MAX_ROWS)
        return false;
    double *row = rows->rows[rows->count++];
    row[0] = channel_number(channel);
    for (int i = 0; i < count; i++)
        row[1 + i] = numbers[i];
    return true;
}

static void include(double span[2], double from, double to)
{
    span[0] = fmin(span[0], from);
    span[1] = fmax(span[1], to);
}

void look_span(const opr_transfer_params *look, double span[2])
{
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (const opr_opacity_point *p = look->opacity + 1; p < look->opacity + look->opacity_count;
         p++)
        if (p[-1].opacity != p->opacity)
            include(span, p[-1].value, p->value);
    for (const opr_color_point *p = look->color + 1; p < look->color + look->color_count; p++)
        if (p[-1].rgb[0] != p->rgb[0] || p[-1].rgb[1] != p->rgb[1] || p[-1].rgb[2] != p->rgb[2])
            include(span, p[-1].value, p->value);
    if (!(span[0] < span[1]))
        include(span, look->opacity[0].value, look->opacity[look->opacity_count - 1].value);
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

// The rows of one channel, by rising value. Equal ones keep their order, and make a step.
static size_t sort_points(const number_rows *rows, int channel, const double *out[MAX_ROWS])
{
    size_t count = 0;
    for (int i = 0; i < rows->count; i++) {
        const double *point = rows->rows[i] + 1;
        if (rows->rows[i][0] != channel_number(channel))
            continue;
        size_t place = count++;
        for (; place > 0 && *out[place - 1] > *point; place--)
            out[place] = out[place - 1];
        out[place] = point;
    }
    return count;
}

static opr_status replace_curves(const channel_settings *styles, int channel,
                                 opr_transfer_params look, opr_transfer **out, opr_error *err)
{
    const double *points[MAX_ROWS], *rgb = channel_row(&styles->colors, channel);
    opr_opacity_point opacity[MAX_ROWS];
    opr_color_point color[MAX_ROWS];
    for (size_t i = 0, count = sort_points(&styles->opacity_points, channel, points); i < count;
         i++) {
        opacity[i] = (opr_opacity_point){points[i][0], points[i][1]};
        look.opacity = opacity;
        look.opacity_count = count;
    }
    if (rgb) {
        color[0] = (opr_color_point){look.opacity->value, {rgb[0], rgb[1], rgb[2]}};
        look.color = color;
        look.color_count = 1;
    }
    for (size_t i = 0, count = sort_points(&styles->color_points, channel, points); i < count;
         i++) {
        color[i] = (opr_color_point){points[i][0], {points[i][1], points[i][2], points[i][3]}};
        look.color = color;
        look.color_count = count;
    }
    return opr_transfer_create(&look, out, err);
}

static double stretched(const double from[2], const double to[2], bool logarithmic, double value)
{
    return logarithmic && value <= 0
               ? value
               : span_value(to, logarithmic, span_share(from, logarithmic, value));
}

opr_status style_channel(const channel_settings *styles, int channel, opr_transfer_params look,
                         opr_transfer **out, opr_error *err)
{
    const double *range = channel_row(&styles->ranges, channel);
    if (!range)
        return replace_curves(styles, channel, look, out, err);
    if (look.logarithmic && range[0] <= 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a logarithmic look needs a --channel-range that starts above 0");
    const size_t bytes =
        look.opacity_count * sizeof *look.opacity + look.color_count * sizeof *look.color;
    opr_opacity_point *opacity = malloc(bytes);
    if (!opacity)
        return opr_fail_memory(err, bytes, "a transfer function");
    opr_color_point *color = (opr_color_point *)(opacity + look.opacity_count);
    double span[2];
    look_span(&look, span);
    for (size_t i = 0; i < look.opacity_count; i++) {
        opacity[i] = look.opacity[i];
        opacity[i].value = stretched(span, range, look.logarithmic, opacity[i].value);
    }
    for (size_t i = 0; i < look.color_count; i++) {
        color[i] = look.color[i];
        color[i].value = stretched(span, range, look.logarithmic, color[i].value);
    }
    look.opacity = opacity;
    look.color = color;
    const opr_status status = replace_curves(styles, channel, look, out, err);
    free(opacity);
    return status;
}
