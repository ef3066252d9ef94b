#include "viewer/panel/labels.h"

#include "base/common.h"
#include "document/paths.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_source.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 2000 };

void label_table_release(label_table *self)
{
    free(self->all);
    self->all = NULL;
    self->count = 0;
}

static void update(label_table *self, editor *edit)
{
    if (self->revision == edit->revision && self->channel == edit->chosen.channel)
        return;
    const chosen_channel one = editor_channel(edit, edit->chosen.channel);
    opr_error err;
    label_table_release(self);
    self->revision = edit->revision;
    self->channel = edit->chosen.channel;
    *self->measured = '\0';
    if (!feedback_check(edit->out, list_labels(one.item, one.place, &self->all, &self->count, &err),
                        &err))
        label_table_release(self);
}

static void measure_chosen(label_table *self, const editor *edit)
{
    const chosen_channel one = editor_channel(edit, edit->chosen.channel);
    label_measure found = {.label = self->chosen};
    instance_list list;
    opr_error err;
    document_list_instances(edit->doc, &list);
    if (measure_labels(&list, one.item, one.place, &found, 1, &err) != OPR_OK) {
        snprintf(self->measured, sizeof self->measured, "%.399s", err.message);
        return;
    }
    describe_volume(edit->doc, found.volume, self->measured, sizeof self->measured);
    describe_regions(&list, found.values, self->measured, sizeof self->measured);
}

// Returns whether its box was clicked.
static bool label_line(label_table *self, const opr_label_map *map, int64_t label)
{
    double rgb[3];
    char text[128];
    bool shows = !label_map_hides(map, label);
    const char *name = opr_volume_label(map->volume, map->channel, label, rgb);
    label_map_colors(map, label, rgb);
    snprintf(text, sizeof text, "%" PRId64 "%s%.100s", label, name ? " " : "", name ? name : "");
    const bool is_clicked = ui_box("Show label", &shows);
    ui_same_line();
    ui_swatch_shown(rgb);
    ui_same_line();
    if (ui_item(text, self->chosen == label, 1)) {
        self->chosen = self->chosen == label ? 0 : label;
        *self->measured = '\0';
    }
    return is_clicked;
}

static void list(label_table *self, editor *edit, const opr_label_map *map)
{
    size_t first = 0, last = self->count;
    ui_row(2);
    const bool shows_all = ui_button("Show all");
    bool changes = ui_button("Hide all") || shows_all, shows = shows_all;
    ui_part_begin("Label list", ui_rows_height(fmin((double)self->count, 8.5)), true);
    for (size_t i = 0; i < self->count && i < MOST_ROWS; i++) {
        ui_push_number((int)i);
        if (label_line(self, map, self->all[i].label)) {
            first = last = i;
            shows = label_map_hides(map, self->all[i].label);
            changes = true;
        }
        ui_pop_number();
    }
    if (self->count > MOST_ROWS)
        ui_note("and %zu more", self->count - MOST_ROWS);
    ui_part_end();
    if (changes)
        edits_show_labels(edit, self->all, self->count, first, last, shows);
}

void panel_labels(editor *self, label_table *table, chooser *dialog)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const char *file = one.item->settings.labels.source.file;
    opr_label_map map;
    ui_heading(file ? last_component(file) : "Labels");
    ui_row(2);
    if (ui_button("Attach labels"))
        chooser_open(dialog, CHOOSE_LABELS);
    ui_tip("A segmentation or an atlas, on any grid");
    ui_disable_begin(!file);
    const bool detaches = ui_button("Take them off");
    ui_disable_end();
    if (detaches)
        edits_attach_labels(self, NULL, NULL);
    if (detaches || !document_volume_labels(one.item, one.place, &map))
        return;
    update(table, self);
    list(table, self, &map);
    if (table->chosen && !*table->measured)
        measure_chosen(table, self);
    if (table->chosen)
        ui_text("%s", table->measured);
    else
        ui_note("Click a label for its volume, mean and deviation.");
}
