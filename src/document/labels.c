#include "document/labels.h"

#include "base/common.h"
#include "base/vector.h"
#include "document/label_layers.h"
#include "document/label_list.h"
#include "document/paths.h"
#include "document/shared.h"

#include <stdlib.h>

void label_census_take(const opr_volume *volume, int channel, label_census *out)
{
    const opr_volume_params *header = opr_volume_header(volume);
    const opr_volume_facts *facts = opr_volume_describe(volume);
    int64_t found[MAX_CENSUS_LABELS + 1];
    size_t count = 0;
    *out = (label_census){0};
    if (!header->streamed && opr_label_map_list(opr_label_map(.volume = volume, .channel = channel,
                                                              .frame = header->frames - 1),
                                                found, OPR_COUNT(found), &count, NULL) == OPR_OK) {
        for (size_t i = 0; i < count && i < OPR_COUNT(found) && out->count < MAX_CENSUS_LABELS; i++)
            if (found[i])
                out->first[out->count++] = found[i];
        out->count = count - 1; // 0 is always listed
        return;
    }
    for (size_t i = 0; i < facts->label_count; i++)
        if (facts->labels[i].channel == channel && facts->labels[i].name &&
            out->count++ < MAX_CENSUS_LABELS)
            out->first[out->count - 1] = facts->labels[i].label;
}

static const opr_volume *volume_of(const label_map *self)
{
    return (self->merged ? self->merged : self->source)->volume;
}

static void add_list(label_map *self, const char *list, opr_label_effect effect)
{
    opr_label_style *styles = self->styles + self->map.style_count;
    const size_t count = list ? labels_in_list(list, styles) : 0;
    for (size_t i = 0; i < count; i++)
        styles[i].effect = effect;
    self->map.style_count += count;
}

// A colour does not bring back a label that is left out. The first `listed` styles are those of
// the labels that alone show, unless all do.
static void add_color(label_map *self, size_t listed, int64_t label, const double rgb[3])
{
    bool shows = !self->styled_as.only;
    for (size_t j = 0; j < listed; j++)
        shows |= self->styles[j].label == label;
    if (shows)
        self->styles[self->map.style_count++] =
            (opr_label_style){label, OPR_LABEL_COLORED, {rgb[0], rgb[1], rgb[2]}};
}

// A later style holds over an earlier one.
static void add_styles(label_map *self, const label_settings *given)
{
    const opr_label_effect shown = given->source.is_mask ? OPR_LABEL_PLAIN : OPR_LABEL_AUTOMATIC;
    self->map.others = given->only ? OPR_LABEL_HIDDEN : shown;
    add_list(self, given->only, shown);
    const size_t listed = self->map.style_count;
    if (given->source.is_mask && !given->only)
        add_list(self, "0", OPR_LABEL_HIDDEN);
    const opr_volume_facts *facts = opr_volume_describe(volume_of(self));
    for (size_t i = 0; i < facts->label_count && !given->source.is_mask; i++) {
        const opr_label_facts *own = &facts->labels[i];
        if (own->has_color && own->label && own->channel == self->map.channel)
            add_color(self, listed, own->label, (double[]){own->rgb[0], own->rgb[1], own->rgb[2]});
    }
    for (int i = 0; i < given->colors.count; i++)
        add_color(self, listed, given->colors.items[i].label, given->colors.items[i].rgb);
    add_list(self, given->hidden, OPR_LABEL_HIDDEN);
}

static bool overlap(const opr_volume *a, const opr_volume *b)
{
    opr_box one, other;
    opr_volume_bounds(a, one.low_mm, one.high_mm);
    opr_volume_bounds(b, other.low_mm, other.high_mm);
    for (int axis = 0; axis < 3; axis++)
        if (one.high_mm[axis] <= other.low_mm[axis] || other.high_mm[axis] <= one.low_mm[axis])
            return false;
    return true;
}

static opr_status open_labels(label_map *self, const source_settings *file, const opr_volume *scan,
                              int frame, const load_context *context, opr_error *err)
{
    OPR_TRY(volume_source_open(file, scan, context, &self->source, err));
    const opr_volume_params *header = opr_volume_header(self->source->volume);
    if (header->channels > 1 && file->format != 1)
        OPR_TRY(merge_label_layers(self->source, &self->merged, err));
    const opr_volume *volume = volume_of(self);
    const opr_label_map *map =
        opr_label_map(.volume = volume,
                      .frame = frame < header->frames ? frame : header->frames - 1);
    // The labels of a streamed one are checked as its bricks are read.
    if ((header->streamed ? opr_volume_load(volume, 0, map->frame, err)
                          : opr_label_map_list(map, NULL, 0, &(size_t){0}, err)) != OPR_OK)
        return blame_file(file->path, err);
    label_census_take(volume, 0, &self->census);
    volume_source_end_load(self->source);
    if (!overlap(scan, volume))
        opr_note(&context->log,
                 "%s lies outside its volume, so all of that has label 0; check both origins with "
                 "`opalray info`",
                 file->path);
    return OPR_OK;
}

static opr_status make_styles(label_map *self, int channel, const label_settings *given,
                              opr_error *err)
{
    const size_t most = 1 + (size_t)given->colors.count +
                        opr_volume_describe(volume_of(self))->label_count +
                        (given->only ? labels_in_list(given->only, NULL) : 0) +
                        (given->hidden ? labels_in_list(given->hidden, NULL) : 0);
    self->styles = calloc(most, sizeof *self->styles);
    if (!self->styles)
        return opr_fail_memory(err, most * sizeof *self->styles, "the labels' styles");
    self->styled_as = *given;
    self->map =
        *opr_label_map(.volume = volume_of(self), .channel = channel, .styles = self->styles);
    add_styles(self, given);
    return OPR_OK;
}

static bool has_same_styles(const label_settings *a, const label_settings *b)
{
    bool is_same = a->source.is_mask == b->source.is_mask && is_same_text(a->hidden, b->hidden) &&
                   is_same_text(a->only, b->only) && a->colors.count == b->colors.count;
    for (int i = 0; is_same && i < a->colors.count; i++)
        is_same = a->colors.items[i].label == b->colors.items[i].label &&
                  distance_between(a->colors.items[i].rgb, b->colors.items[i].rgb) == 0;
    return is_same;
}

static void destroy(void *object)
{
    label_map *self = object;
    shared_drop(self->merged);
    shared_drop(self->source);
    free(self->styles);
}

opr_status label_map_load(label_map *older, const opr_volume *scan, int frame,
                          const volume_settings *settings, const load_context *context,
                          label_map **out, opr_error *err)
{
    const label_settings *given = &settings->labels;
    source_settings file = {.path = given->source.file,
                            .level = LEVEL_ANY,
                            .series = given->series,
                            .unit = settings->source.unit,
                            .format = settings->source.format};
    memcpy(file.spacing_mm, settings->source.spacing_mm, sizeof file.spacing_mm);
    bool is_open = older && volume_source_is_read_as(older->source, &file);
    for (int i = 0; i < 16 && is_open; i++)
        is_open = older->source->model_grid[i] == opr_volume_header(scan)->index_to_lps[i];
    *out = is_open && has_same_styles(&older->styled_as, given) ? shared_hold(older) : NULL;
    if (*out || !file.path)
        return OPR_OK;
    label_map *self = shared_create(sizeof *self, destroy);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a label map");
    if (is_open)
        *self = (label_map){shared_hold(older->source), shared_hold(older->merged),
                            .census = older->census};
    opr_status status = is_open ? OPR_OK : open_labels(self, &file, scan, frame, context, err);
    if (status == OPR_OK)
        status = make_styles(self, 0, given, err);
    if (status == OPR_OK)
        *out = self;
    else
        shared_drop(self);
    return status;
}

opr_status label_map_of_itself(volume_source *source, int channel, const label_settings *given,
                               label_map **out, opr_error *err)
{
    *out = shared_create(sizeof **out, destroy);
    if (!*out)
        return opr_fail_memory(err, sizeof **out, "a label map");
    (*out)->source = shared_hold(source);
    return make_styles(*out, channel, given, err);
}

static opr_label_style style_of(const opr_label_map *map, int64_t label)
{
    opr_label_style style = {.effect = map->others};
    for (size_t i = 0; i < map->style_count; i++)
        style = map->styles[i].label == label ? map->styles[i] : style;
    return style;
}

bool label_map_hides(const opr_label_map *map, int64_t label)
{
    return style_of(map, label).effect == OPR_LABEL_HIDDEN;
}

bool label_map_colors(const opr_label_map *map, int64_t label, double rgb[3])
{
    const opr_label_style style = style_of(map, label);
    if (style.effect == OPR_LABEL_COLORED)
        memcpy(rgb, style.rgb, sizeof style.rgb);
    return style.effect == OPR_LABEL_COLORED || (style.effect == OPR_LABEL_AUTOMATIC && label);
}
