#include "app/labels.h"

#include "app/report.h"
#include "base/common.h"

#include <stdlib.h>

static bool take_label(const char **cursor, long long *label)
{
    char *end = NULL;
    *label = strtoll(*cursor, &end, 10);
    const bool found = end != *cursor && *label > -(1LL << 53) && *label < 1LL << 53;
    *cursor = end;
    return found;
}

size_t labels_in_list(const char *list, opr_label_style *styles)
{
    size_t count = 0;
    do {
        long long first = 0, last = 0;
        if (!take_label(&list, &first))
            return 0;
        last = first;
        if (*list == '-' && (++list, !take_label(&list, &last)))
            return 0;
        if (last < first || last - first >= MAX_LISTED_LABELS - (long long)count)
            return 0;
        for (; first <= last; first++, count++)
            if (styles)
                styles[count].label = first;
    } while (*list++ == ',');
    return list[-1] ? 0 : count;
}

static void add_list(label_map *self, const char *list, opr_label_effect effect)
{
    opr_label_style *styles = self->styles + self->map.style_count;
    const size_t count = list ? labels_in_list(list, styles) : 0;
    for (size_t i = 0; i < count; i++)
        styles[i].effect = effect;
    self->map.style_count += count;
}

// A later style holds over an earlier one. A colour does not bring back a label that is left out.
static void add_styles(label_map *self, const label_settings *given)
{
    const opr_label_effect shown = given->source.is_mask ? OPR_LABEL_PLAIN : OPR_LABEL_AUTOMATIC;
    self->map.others = given->only ? OPR_LABEL_HIDDEN : shown;
    add_list(self, given->only, shown);
    const size_t listed = self->map.style_count;
    if (given->source.is_mask && !given->only)
        add_list(self, "0", OPR_LABEL_HIDDEN);
    for (int i = 0; i < given->colors.count; i++) {
        const double *row = given->colors.rows[i];
        const opr_label_style style = {
            (int64_t)row[0], OPR_LABEL_COLORED, {row[1], row[2], row[3]}};
        bool shows = !given->only;
        for (size_t j = 0; j < listed; j++)
            shows |= self->styles[j].label == style.label;
        if (shows)
            self->styles[self->map.style_count++] = style;
    }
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

opr_status label_map_load(label_map *self, const opr_volume *scan, const volume_settings *options,
                          listener heard, opr_error *err)
{
    const label_settings *given = &options->labels;
    *self = (label_map){0};
    if (!given->source.file)
        return OPR_OK;
    volume_settings file = default_volume_settings;
    file.path = given->source.file;
    file.series = given->series;
    memcpy(file.spacing_mm, options->spacing_mm, sizeof file.spacing_mm);
    OPR_TRY(open_volume(&file, heard, &self->volume, err));
    const opr_volume_params *header = opr_volume_header(self->volume);
    self->map =
        *opr_label_map(.volume = self->volume, .frame = header->frames > 1 ? options->frame : 0);
    // The labels of a streamed one are checked as its blocks are drawn.
    if ((header->streamed ? opr_volume_load(self->volume, 0, self->map.frame, err)
                          : opr_label_map_list(&self->map, NULL, 0, &(size_t){0}, err)) != OPR_OK)
        return blame_file(file.path, err);
    if (header->channels > 1)
        opr_note(&heard.log, "%s has %d layers of labels; using the first", file.path,
                 header->channels);
    if (!overlap(scan, self->volume))
        opr_note(&heard.log,
                 "%s lies outside its volume, so all of that has label 0; check both origins with "
                 "`opalray info`",
                 file.path);

    const size_t most = 1 + (size_t)given->colors.count +
                        (given->only ? labels_in_list(given->only, NULL) : 0) +
                        (given->hidden ? labels_in_list(given->hidden, NULL) : 0);
    self->map.styles = self->styles = calloc(most, sizeof *self->styles);
    if (!self->styles)
        return opr_fail_memory(err, most * sizeof *self->styles, "the labels' styles");
    add_styles(self, given);
    return OPR_OK;
}

void label_map_release(label_map *self)
{
    opr_volume_destroy(&self->volume);
    free(self->styles);
    *self = (label_map){0};
}
