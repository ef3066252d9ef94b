#include "viewer/tools/edit_source.h"

#include "base/common.h"
#include "document/edit.h"

#include <inttypes.h>
#include <stdlib.h>

// An edit is tried on a copy of the document.
typedef struct trial {
    document *copy;
    int volume;
    opr_error err;
} trial;

static trial begin_trial(editor *self)
{
    trial made = {.volume =
                      (int)(editor_channel(self, self->chosen.channel).item - self->doc->volumes)};
    document_copy(self->doc, &made.copy, &made.err);
    return made;
}

static void try_option(trial *self, const char *name, const char *text)
{
    if (!self->copy || self->err.status)
        return;
    if (text && *text)
        document_set(self->copy, option_named(name), self->volume, text, &self->err);
    else
        document_reset(self->copy, option_named(name), self->volume);
    self->copy->volumes[self->volume].is_loaded = false;
}

// If the volume now lies elsewhere, the views follow it.
static void end_trial(editor *self, trial *tried)
{
    const bounds before = document_bounds_of_volumes(self->doc);
    const opr_status status =
        tried->err.status ? tried->err.status : document_load(tried->copy, &tried->err);
    if (feedback_check(self->out, status, &tried->err))
        document_swap(self->doc, tried->copy);
    document_destroy(&tried->copy);
    const bounds now = document_bounds_of_volumes(self->doc);
    if (distance_between(before.low, now.low) + distance_between(before.high, now.high) > 0) {
        self->doc->settings.slices.cursor.is_set = false;
        self->doc->settings.slices.view = (slice_view){0};
        editor_fit_home(self);
        editor_go_home(self);
    }
    if (self->chosen.channel >= document_channel_count(self->doc))
        self->chosen.channel = 0;
    editor_edited(self);
}

// Leaves the volume as if it had just been opened from that source, in the same place.
static void forget_look(trial *self)
{
    if (!self->copy || self->err.status)
        return;
    volume_settings *own = &self->copy->volumes[self->volume].settings,
                    fresh = default_volume_settings;
    fresh.source = own->source;
    fresh.transform = own->transform;
    memcpy(fresh.turn, own->turn, sizeof fresh.turn);
    memcpy(fresh.move, own->move, sizeof fresh.move);
    *own = fresh;
    self->copy->settings.solo = 0;
}

void edits_set_option(editor *self, const char *option_name, const char *text)
{
    trial tried = begin_trial(self);
    if (strcmp(option_name, "axes") == 0) // it has other channels and time points then
        forget_look(&tried);
    try_option(&tried, option_name, text);
    end_trial(self, &tried);
}

void edits_take_offer(editor *self, const offer *wanted)
{
    trial tried = begin_trial(self);
    forget_look(&tried);
    try_option(&tried, wanted->is_series ? "series" : "array", wanted->name);
    end_trial(self, &tried);
}

void edits_attach_labels(editor *self, const char *path, const char *series)
{
    trial tried = begin_trial(self);
    if (tried.copy)
        tried.copy->volumes[tried.volume].settings.labels = default_volume_settings.labels;
    try_option(&tried, "labels", path);
    try_option(&tried, "label-series", series);
    end_trial(self, &tried);
}

// Writes the hidden ones as a list like "1,4-7".
void edits_show_labels(editor *self, const label_measure *labels, size_t count, size_t first,
                       size_t last, bool shows)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    opr_label_map map;
    char *text = NULL;
    size_t size = 0;
    FILE *list =
        document_volume_labels(one.item, one.place, &map) ? open_memstream(&text, &size) : NULL;
    if (!list)
        return;
    if (label_map_hides(&map, 0))
        fputs(",0", list);
    for (size_t i = 0, run = 0; i <= count; i++) {
        const bool hides =
            i < count &&
            (i >= first && i <= last ? !shows : label_map_hides(&map, labels[i].label));
        // A range over numbers that do not occur would make a style for each.
        if (run && (!hides || labels[i].label != labels[i - 1].label + 1)) {
            if (run > 1)
                fprintf(list, "-%" PRId64, labels[i - 1].label);
            run = 0;
        }
        if (hides && !run++)
            fprintf(list, ",%" PRId64, labels[i].label);
    }
    if (fclose(list) == 0) {
        trial tried = begin_trial(self);
        try_option(&tried, "only-labels", NULL);
        try_option(&tried, "hide-labels", *text ? text + 1 : NULL);
        end_trial(self, &tried);
    }
    free(text);
}
