#include "viewer/tools/edit_property.h"

#include "viewer/tools/slice_tools.h"

#include <string.h>

bool edits_set_options(editor *self, document_volume *item, const volume_settings *wanted)
{
    opr_error err;
    editor_edited(self);
    document *doc = self->doc;
    return feedback_check(
        self->out, document_volume_load(item, wanted, &doc->context, doc->texts, &err), &err);
}

void edits_set_source(editor *self, document_volume *item, property_source source)
{
    const volume_settings wanted = document_volume_with_property(item, source);
    edits_set_options(self, item, &wanted);
}

void edits_set_hidden(editor *self, int channel, bool hidden)
{
    const chosen_channel one = editor_channel(self, channel);
    channel_list *list = &one.item->settings.channels.hidden;
    CHANNEL_REMOVE(list, one.number);
    if (hidden && !LIST_IS_FULL(list))
        list->items[list->count++] = channel_number(one.number);
    editor_edited(self);
}

void edits_set_color(editor *self, int channel, const double rgb[3])
{
    const chosen_channel one = editor_channel(self, channel);
    volume_settings wanted = one.item->settings;
    CHANNEL_REMOVE(&wanted.channels.color_points, one.number);
    channel_color_list *list = &wanted.channels.colors;
    CHANNEL_REMOVE(list, one.number);
    if (!LIST_IS_FULL(list))
        list->items[list->count++] =
            (channel_color){channel_number(one.number), {rgb[0], rgb[1], rgb[2]}};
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

static void stretch_points(const stretch *by, channel_point_list *list, int channel)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i].channel == channel_number(channel))
            list->items[i].value = apply(by, list->items[i].value);
}

static bool is_range(const double span[2], bool logarithmic)
{
    return span[1] - span[0] > 1e-9 * fabs(span[0]) && span[0] > (logarithmic ? 0 : -FARTHEST_MM) &&
           span[1] < FARTHEST_MM;
}

void edits_set_span(editor *self, const double span[2])
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    stretch by = {.to = {span[0], span[1]}, .logarithmic = property->logarithmic};
    transfer_span(property, by.from);
    volume_settings wanted = one.item->settings;
    channel_settings *styles = &wanted.channels;
    double range[2];
    transfer_span(opr_transfer_describe(one.item->base->of[one.place]), range);
    const channel_range *own = CHANNEL_FIND(&styles->ranges, one.number);
    if (own)
        memcpy(range, own->ends, sizeof range);
    for (int end = 0; end < 2; end++)
        range[end] = apply(&by, range[end]);
    if (!is_range(span, by.logarithmic) || !is_range(range, by.logarithmic))
        return;
    stretch_points(&by, &styles->opacity_points, one.number);
    stretch_points(&by, &styles->color_points, one.number);
    CHANNEL_REMOVE(&styles->ranges, one.number);
    if (one.item->channels.count == 1 && one.number >= 0 && document_volume_has_ramp(one.item))
        memcpy(wanted.range, range, sizeof range); // which is plainer in a scene file
    else if (!LIST_IS_FULL(&styles->ranges))
        styles->ranges.items[styles->ranges.count++] =
            (channel_range){channel_number(one.number), {range[0], range[1]}};
    edits_set_options(self, one.item, &wanted);
}

void edits_set_curve(editor *self, const curve *points)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    volume_settings wanted = one.item->settings;
    channel_point_list *list =
        points->levels == 1 ? &wanted.channels.opacity_points : &wanted.channels.color_points;
    CHANNEL_REMOVE(list, one.number);
    if (list->count + points->count > MAX_ENTRIES) {
        feedback_tell(self->out, INK_PLAIN, "A volume's channels can have %d such points in all",
                      MAX_ENTRIES);
        return;
    }
    for (int i = 0; i < points->count; i++) {
        const double *p = points->points[i];
        list->items[list->count++] =
            (channel_point){channel_number(one.number), p[0], {p[1], p[2], p[3]}};
    }
    edits_set_options(self, one.item, &wanted);
}

static void forget_values(volume_settings *wanted, int channel)
{
    CHANNEL_REMOVE(&wanted->channels.ranges, channel);
    CHANNEL_REMOVE(&wanted->channels.opacity_points, channel);
    CHANNEL_REMOVE(&wanted->channels.color_points, channel);
}

void edits_set_logarithmic(editor *self, bool logarithmic)
{
    document_volume *item = editor_channel(self, self->chosen.channel).item;
    volume_settings wanted = item->settings;
    wanted.logarithmic = logarithmic;
    if (logarithmic && wanted.range[0] <= 0) { // three decades, or else the default
        wanted.range[1] = fmax(wanted.range[1], 0);
        wanted.range[0] = wanted.range[1] / 1000;
    }
    for (int i = 0; i < item->channels.count && logarithmic; i++) {
        const opr_transfer_params *property = opr_transfer_describe(item->transfers->of[i]);
        if (property->opacity->value <= 0 || property->color->value <= 0)
            forget_values(&wanted, item->channels.numbers[i]);
    }
    edits_set_options(self, item, &wanted);
}

void edits_refit(editor *self)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    volume_settings wanted = one.item->settings;
    forget_values(&wanted, one.number);
    wanted.range[0] = wanted.range[1] = 0;
    wanted.opacity_unit_mm = 0;
    wanted.fit_frame = one.item->frame;
    edits_set_options(self, one.item, &wanted);
}

// Rightwards widens the window, and upwards raises its level.
void edits_drag_contrast(editor *self, bool on_slice, double rightwards, double upwards)
{
    if (!self->doc->volume_count)
        return;
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    double span[2], moved[2];
    const bool of_greys = on_slice && slices_window(self, span);
    if (!of_greys)
        transfer_span(property, span);
    for (int end = 0; end < 2; end++)
        moved[end] = span_value(span, !of_greys && property->logarithmic,
                                0.5 + 1.5 * upwards + (end - 0.5) * exp(3 * rightwards));
    if (!of_greys)
        edits_set_span(self, moved);
    else if (is_range(moved, false))
        memcpy(one.item->settings.slice_range, moved, sizeof moved);
    editor_noted(self);
    feedback_tell(self->out, INK_PLAIN, "Window %.4g, level %.4g", moved[1] - moved[0],
                  (moved[0] + moved[1]) / 2);
}

void edits_drag_opacity(editor *self, double upwards)
{
    if (!self->doc->volume_count)
        return;
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    volume_settings wanted = one.item->settings;
    wanted.opacity_unit_mm =
        clamp(opr_transfer_describe(one.transfer)->opacity_unit_mm * exp(-6 * upwards), 1e-18,
              FARTHEST_MM);
    edits_set_options(self, one.item, &wanted);
}
