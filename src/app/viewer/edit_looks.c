#include "app/viewer/edits.h"

chosen_channel edits_channel(const viewer *self, int channel)
{
    scene *shown = self->shown;

    chosen_channel found = {.place = channel};
    found.item = &shown->volumes[scene_find_channel(shown, &found.place)];
    found.number = found.item->channels[found.place];
    found.transfer = found.item->transfers.of[found.place];
    return found;
}

bool edits_set_options(viewer *self, scene_volume *item, const volume_settings *wanted)
{
    opr_error err;
    viewer_edited(self);
    return overlay_check(self, scene_volume_set_options(item, wanted, &err), &err);
}

void edits_set_look(viewer *self, scene_volume *item, look_source source)
{
    opr_error err;
    viewer_edited(self);
    overlay_check(self, scene_volume_set_look(item, source, &err), &err);
}

void edits_set_hidden(viewer *self, int channel, bool hidden)
{
    const chosen_channel one = edits_channel(self, channel);
    number_rows *rows = &one.item->options.channels.hidden;
    channel_rows_remove(rows, one.number);
    if (hidden)
        channel_row_add(rows, one.number, NULL, 0);
    viewer_edited(self);
}

void edits_set_color(viewer *self, int channel, const double rgb[3])
{
    const chosen_channel one = edits_channel(self, channel);
    volume_settings wanted = one.item->options;
    channel_rows_remove(&wanted.channels.color_points, one.number);
    channel_rows_remove(&wanted.channels.colors, one.number);
    channel_row_add(&wanted.channels.colors, one.number, rgb, 3);
    edits_set_options(self, one.item, &wanted);
}

typedef struct stretch {
    double from[2], to[2];
    bool logarithmic;
} stretch;

static double apply(const stretch *self, double value)
{
    const double share = span_share(self->from, self->logarithmic, value);
    // The ends land exactly, so that a typed number stays as it was typed.
    return value == self->from[1] ? self->to[1] : span_value(self->to, self->logarithmic, share);
}

static void stretch_points(const stretch *by, number_rows *rows, int channel)
{
    for (int i = 0; i < rows->count; i++)
        if (rows->rows[i][0] == channel_number(channel))
            rows->rows[i][1] = apply(by, rows->rows[i][1]);
}

static bool is_range(const double span[2], bool logarithmic)
{
    return span[1] - span[0] > 1e-9 * fabs(span[0]) && span[0] > (logarithmic ? 0 : -FARTHEST_MM) &&
           span[1] < FARTHEST_MM;
}

void edits_set_span(viewer *self, const double span[2])
{
    const chosen_channel one = edits_channel(self, self->channel);
    const opr_transfer_params *look = opr_transfer_describe(one.transfer);
    stretch by = {.to = {span[0], span[1]}, .logarithmic = look->logarithmic};
    look_span(look, by.from);
    volume_settings wanted = one.item->options;
    channel_settings *styles = &wanted.channels;
    double range[2];
    look_span(opr_transfer_describe(one.item->looks.of[one.place]), range);
    if (channel_row(&styles->ranges, one.number))
        memcpy(range, channel_row(&styles->ranges, one.number), sizeof range);
    for (int end = 0; end < 2; end++)
        range[end] = apply(&by, range[end]);
    if (!is_range(span, by.logarithmic) || !is_range(range, by.logarithmic))
        return;
    stretch_points(&by, &styles->opacity_points, one.number);
    stretch_points(&by, &styles->color_points, one.number);
    channel_rows_remove(&styles->ranges, one.number);
    if (one.item->channel_count == 1 && one.number >= 0 && scene_volume_has_ramp(one.item))
        memcpy(wanted.range, range, sizeof range); // which is plainer in a scene file
    else
        channel_row_add(&styles->ranges, one.number, range, 2);
    edits_set_options(self, one.item, &wanted);
}

void edits_set_curve(viewer *self, const curve *points)
{
    const chosen_channel one = edits_channel(self, self->channel);
    volume_settings wanted = one.item->options;
    number_rows *rows =
        points->levels == 1 ? &wanted.channels.opacity_points : &wanted.channels.color_points;
    channel_rows_remove(rows, one.number);
    for (int i = 0; i < points->count; i++)
        if (!channel_row_add(rows, one.number, points->points[i], 1 + points->levels)) {
            overlay_tell(self, INK_PLAIN, "A volume's channels can have %d such points in all",
                         MAX_ROWS);
            return;
        }
    edits_set_options(self, one.item, &wanted);
}

static void forget_values(volume_settings *wanted, int channel)
{
    channel_rows_remove(&wanted->channels.ranges, channel);
    channel_rows_remove(&wanted->channels.opacity_points, channel);
    channel_rows_remove(&wanted->channels.color_points, channel);
}

void edits_set_logarithmic(viewer *self, bool logarithmic)
{
    scene_volume *item = edits_channel(self, self->channel).item;
    volume_settings wanted = item->options;
    wanted.logarithmic = logarithmic;
    if (logarithmic && wanted.range[0] <= 0) { // three decades, or else the default
        wanted.range[1] = fmax(wanted.range[1], 0);
        wanted.range[0] = wanted.range[1] / 1000;
    }
    for (int i = 0; i < item->channel_count && logarithmic; i++) {
        const opr_transfer_params *look = opr_transfer_describe(item->transfers.of[i]);
        if (look->opacity->value <= 0 || look->color->value <= 0)
            forget_values(&wanted, item->channels[i]);
    }
    edits_set_options(self, item, &wanted);
}

void edits_refit(viewer *self)
{
    const chosen_channel one = edits_channel(self, self->channel);
    volume_settings wanted = one.item->options;
    forget_values(&wanted, one.number);
    wanted.range[0] = wanted.range[1] = 0;
    wanted.opacity_unit_mm = NAN;
    wanted.fit_frame = wanted.frame;
    edits_set_options(self, one.item, &wanted);
}

// Rightwards widens the window, and upwards raises its level.
void edits_drag_contrast(viewer *self, bool on_slice, double rightwards, double upwards)
{
    if (!self->shown->volume_count)
        return;
    const chosen_channel one = edits_channel(self, self->channel);
    const opr_transfer_params *look = opr_transfer_describe(one.transfer);
    const bool of_greys = on_slice && (one.number < 0 || !scene_volume_has_ramp(one.item));
    double span[2], moved[2];
    if (of_greys)
        slices_greys(self, (int)(one.item - self->shown->volumes), span);
    else
        look_span(look, span);
    for (int end = 0; end < 2; end++)
        moved[end] = span_value(span, !of_greys && look->logarithmic,
                                0.5 + 1.5 * upwards + (end - 0.5) * exp(3 * rightwards));
    if (!of_greys)
        edits_set_span(self, moved);
    else if (is_range(moved, false))
        memcpy(one.item->options.slice_range, moved, sizeof moved);
    viewer_noted(self);
    overlay_tell(self, INK_PLAIN, "Window %.4g, level %.4g", moved[1] - moved[0],
                 (moved[0] + moved[1]) / 2);
}

void edits_drag_opacity(viewer *self, double upwards)
{
    if (!self->shown->volume_count)
        return;
    const chosen_channel one = edits_channel(self, self->channel);
    volume_settings wanted = one.item->options;
    wanted.opacity_unit_mm =
        clamp(opr_transfer_describe(one.transfer)->opacity_unit_mm * exp(-6 * upwards), 1e-18,
              FARTHEST_MM);
    edits_set_options(self, one.item, &wanted);
}
