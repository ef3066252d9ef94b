#include "session/legend_keys.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "document/instances.h"
#include "document/paths.h"
#include "document/slice_window.h"
#include "session/page.h"
#include "session/slice_layers.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_TICKS = 24, MOST_LETTERS = 22 };

static const double longest_bar = 12.6; // in lines

// Long names are cut between characters of UTF-8.
static void shorten(char *text)
{
    for (int letters = 0; *text; text++)
        if ((*text & 0xc0) != 0x80 && ++letters == MOST_LETTERS && strlen(text) > 4) {
            memcpy(text, "\u2026", sizeof "\u2026");
            return;
        }
}

// A short number stands as it is. Any other is rounded to about a hundredth of the span, as the
// ends of a fitted range have no digits worth more than that.
static void write_value(double value, const double span[2], bool logarithmic, char *text)
{
    const double magnitude = fmax(fabs(span[0]), fabs(span[1]));
    const int digits =
        logarithmic ? 4 : (int)clamp(ceil(log10(magnitude / (span[1] - span[0]))) + 3, 4, 15);
    snprintf(text, LEGEND_TEXT_BYTES, "%.*g", digits, value);
    if (!logarithmic && fabs(strtod(text, NULL) - value) > 1e-12 * fabs(value)) {
        const double grain = pow(10, floor(log10(span[1] - span[0])) - 2);
        value = round(value / grain) * grain;
    }
    const bool is_whole = fabs(value) >= pow(10, digits - 1) && fabs(value) < 1e6;
    snprintf(text, LEGEND_TEXT_BYTES, is_whole ? "%.*f" : "%.*g", is_whole ? 0 : digits,
             value + 0.0);
}

static legend_key *add_key(legend *self, const char *name, const char *unit)
{
    legend_key *added = &self->keys[self->count++];
    snprintf(added->title, LEGEND_TEXT_BYTES, "%.70s", name);
    shorten(added->title);
    const size_t used = strlen(added->title);
    if (unit)
        snprintf(added->title + used, LEGEND_TEXT_BYTES - used, " (%.16s)", unit);
    return added;
}

static void add_tick(legend_key *self, double value, bool logarithmic)
{
    legend_row *tick = &self->rows[self->row_count++];
    tick->share = span_share(self->span, logarithmic, value);
    write_value(value, self->span, logarithmic, tick->text);
}

// Both ends, and between them round values or whole decades, as far as there is room.
static void add_ticks(legend_key *self, double lines)
{
    const double *span = self->span;
    const bool logarithmic =
        !self->greys && opr_transfer_describe(self->bar)->logarithmic && span[0] > 0;
    const double low = logarithmic ? log10(span[0]) : span[0],
                 high = logarithmic ? log10(span[1]) : span[1];
    const double step = fmax(round_down((high - low) * 4 / lines), logarithmic ? 1 : 0);
    for (int i = 0; i < MOST_TICKS; i++) {
        const double at = (ceil(low / step) + i) * step, line = (at - low) / (high - low) * lines;
        if (line > 1.1 && line < lines - 1.1)
            add_tick(self, logarithmic ? pow(10, at) : at, logarithmic);
    }
    add_tick(self, span[0], logarithmic);
    add_tick(self, span[1], logarithmic);
}

static void add_isosurfaces(legend_key *self, const opr_transfer *transfer)
{
    const opr_transfer_params *property = opr_transfer_describe(transfer);
    for (size_t i = property->isosurface_count; i-- > 0;) {
        legend_row *added = &self->rows[self->row_count++];
        opr_transfer_evaluate(transfer, property->isosurfaces[i].value, added->color);
        added->color[3] = fmax(1 - property->isosurfaces[i].transparency, 0.25);
        snprintf(added->text, LEGEND_TEXT_BYTES, "iso %.7g", property->isosurfaces[i].value + 0.0);
    }
}

static void add_labels(legend_key *self, const label_census *census, const opr_label_map *map)
{
    size_t i = 0;
    for (; i < census->count && i < MAX_CENSUS_LABELS; i++) {
        legend_row *added = &self->rows[self->row_count];
        const int64_t label = census->first[i];
        const char *name = opr_volume_label(map->volume, map->channel, label, added->color);
        if (!label_map_colors(map, label, added->color))
            continue;
        added->color[3] = 1;
        if (name)
            snprintf(added->text, LEGEND_TEXT_BYTES, "%s", name);
        else
            snprintf(added->text, LEGEND_TEXT_BYTES, "%" PRId64, label);
        shorten(added->text);
        self->row_count++;
    }
    self->left_out = census->count - i;
}

static legend_key *add_title(legend *self, const document_volume *item, int channel)
{
    const opr_volume_params *header = opr_volume_header(item->volume);
    const opr_volume_facts *facts = opr_volume_describe(item->volume);
    const opr_channel_facts own =
        facts->channels ? facts->channels[channel_number(channel)] : (opr_channel_facts){0};
    const char *name = own.name ? own.name : facts->description ? facts->description : item->name;
    char title[LEGEND_TEXT_BYTES];
    if (channel == OPR_CHANNEL_MAGNITUDE)
        snprintf(title, sizeof title, "|%.80s|", name);
    else if (item->content == OPR_CONTENT_VECTOR_FIELD && channel >= 0 && channel < 3)
        snprintf(title, sizeof title, "%.80s %c", name, "xyz"[channel]);
    else if (!own.name && header->channels > 1 && channel >= 0)
        snprintf(title, sizeof title,
                 item->content == OPR_CONTENT_LABELS ? "Layer %d" : "Channel %d", channel);
    else
        snprintf(title, sizeof title, "%s", name);
    return add_key(self, title, value_unit_of(item, channel));
}

static void add_values(legend_key *self, const instance_list *list, size_t index, bool of_slice)
{
    const opr_instance *what = &list->instances[index];
    if (!of_slice && opr_transfer_describe(what->transfer)->mode == OPR_MODE_ISO) {
        add_isosurfaces(self, what->transfer);
        return;
    }
    self->bar = what->transfer;
    self->threshold = list->items[index]->settings.threshold;
    transfer_span(opr_transfer_describe(what->transfer), self->span);
    if (of_slice && instance_uses_window(list, index)) {
        self->greys = opr_volume_describe(what->volume)->low_is_bright ? -1 : 1;
        slice_window_of(list->items[index], list->places[index], self->span);
    }
}

static void add_instance(legend *self, const instance_list *list, size_t index, bool of_slice)
{
    const document_volume *item = list->items[index];
    const opr_instance *what = &list->instances[index];
    const bool is_surface =
        !of_slice && opr_transfer_describe(what->transfer)->mode == OPR_MODE_ISO;
    const bool has_values = instance_has_values(list, index) || is_surface;
    opr_label_map map;
    if (has_values)
        add_values(add_title(self, item, what->channel), list, index, of_slice);
    if (!instance_brings_labels(list, index))
        return;
    document_volume_labels(item, list->places[index], &map);
    if (item->labels && map.volume == item->labels->map.volume)
        add_labels(add_key(self, last_component(item->settings.labels.source.file), NULL),
                   &item->labels->census, &map);
    else if (!has_values)
        add_labels(add_title(self, item, what->channel), &item->base->labels[list->places[index]],
                   &map);
}

double legend_fit_key(legend_key *self, double lines)
{
    if (self->bar) {
        self->lines = fmin(lines, longest_bar + 1);
        add_ticks(self, fmax(self->lines - 1, 1));
        return LEGEND_ROW_LINES + self->lines;
    }
    const int room = (int)fmax(lines / LEGEND_ROW_LINES, 2);
    if (self->left_out || self->row_count > room) {
        const int kept = (int)fmin(self->row_count, room - 1);
        legend_row *last = &self->rows[kept];
        *last = (legend_row){0};
        snprintf(last->text, LEGEND_TEXT_BYTES, "and %zu more",
                 self->left_out + (size_t)(self->row_count - kept));
        self->row_count = kept + 1;
    }
    self->lines = self->row_count * LEGEND_ROW_LINES;
    return LEGEND_ROW_LINES + self->lines;
}

void legend_list_keys(const document *doc, bool of_slice, legend *out)
{
    instance_list list;
    document_list_instances(doc, &list);
    for (size_t i = 0; i < list.count; i++)
        add_instance(out, &list, i, of_slice);
}
