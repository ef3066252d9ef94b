#include "document/volume.h"

#include "base/common.h"
#include "document/paths.h"
#include "document/pose.h"
#include "document/shared.h"

void document_volume_hold(const document_volume *self)
{
    shared_hold(self->source);
    shared_hold(self->labels);
    shared_hold(self->own_labels);
    shared_hold(self->cut);
    shared_hold(self->base);
    shared_hold(self->transfers);
}

void document_volume_release(document_volume *self)
{
    shared_drop(self->transfers);
    shared_drop(self->base);
    shared_drop(self->cut);
    shared_drop(self->own_labels);
    shared_drop(self->labels);
    shared_drop(self->source);
    *self = (document_volume){0};
}

void document_volume_forget(document_volume *self)
{
    const document_volume kept = {
        .settings = self->settings, .id = self->id, .name = self->name, .frame = self->frame};
    document_volume_release(self);
    *self = kept;
}

void document_volume_forget_labels(document_volume *self)
{
    self->is_loaded = false;
    shared_drop(self->labels);
    shared_drop(self->own_labels);
    shared_drop(self->cut);
    self->labels = self->own_labels = NULL;
    self->cut = NULL;
}

void document_volume_unload(document_volume *self)
{
    document_volume_forget_labels(self);
    if (!self->settings.source.path)
        return;
    shared_drop(self->source);
    self->source = NULL;
    self->volume = NULL;
}

void document_volume_share_voxels(document_volume *self, const document_volume *from)
{
    if (!self->source && from->source &&
        volume_source_is_read_as(from->source, &self->settings.source))
        self->source = shared_hold(from->source);
    if (!self->labels)
        self->labels = shared_hold(from->labels);
}

// ---- Loading ----

static const char *name_for_messages(const document_volume *self)
{
    return self->settings.source.path ? self->settings.source.path : self->name;
}

// Returns the first channel that an edit names and the volume lacks, or 0.
static int find_missing_channel(const channel_settings *edits, int count)
{
    int found = 0;
    for (int i = 0; i < MAX_ENTRIES && !found; i++) {
        const int named[] = {
            i < edits->hidden.count ? edits->hidden.items[i] : 0,
            i < edits->colors.count ? edits->colors.items[i].channel : 0,
            i < edits->ranges.count ? edits->ranges.items[i].channel : 0,
            i < edits->opacity_points.count ? edits->opacity_points.items[i].channel : 0,
            i < edits->color_points.count ? edits->color_points.items[i].channel : 0};
        for (size_t kind = 0; kind < OPR_COUNT(named) && !found; kind++)
            found = named[kind] >= count ? named[kind] : 0;
    }
    return found;
}

// A scene of format 1 knew only CT apart from all else. In device memory, labels and vectors cannot
// be drawn as such.
static opr_status find_content(document_volume *self, opr_error *err)
{
    const volume_settings *settings = &self->settings;
    self->content =
        settings->content ? settings->content : opr_volume_describe(self->volume)->content;
    if (self->content)
        return OPR_OK;
    const int channel = settings->channel >= 0 ? settings->channel : 0;
    OPR_TRY(opr_volume_find_content(volume_source_values(self->source), channel,
                                    settings->fit_frame, &self->content, err));
    if ((settings->source.format == 1 || self->source->stand_in) && self->content != OPR_CONTENT_CT)
        self->content = OPR_CONTENT_SCALAR_FIELD;
    return OPR_OK;
}

// One component of a vector is a scalar.
static opr_content content_shown(const document_volume *self)
{
    const bool is_component =
        self->content == OPR_CONTENT_VECTOR_FIELD && self->channels.numbers[0] >= 0;
    return is_component                                         ? OPR_CONTENT_SCALAR_FIELD
           : self->channels.numbers[0] == OPR_CHANNEL_MAGNITUDE ? OPR_CONTENT_VECTOR_FIELD
                                                                : self->content;
}

static opr_status choose_channels(document_volume *self, const opr_log *log, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(self->volume);
    const int missing = find_missing_channel(&self->settings.channels, header->channels);
    if (missing)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: there is no channel %d; choose one from 0 to %d",
                        name_for_messages(self), missing, header->channels - 1);
    int chosen = self->settings.channel;
    if (chosen == CHANNEL_DEFAULT)
        chosen =
            header->is_rgb && self->content == OPR_CONTENT_PHOTOGRAPH && !self->source->stand_in
                ? OPR_CHANNEL_RGB
            : self->content == OPR_CONTENT_VECTOR_FIELD && header->channels > 1
                ? OPR_CHANNEL_MAGNITUDE
            : property_has_source(&self->settings.property) && self->content != OPR_CONTENT_LABELS
                ? 0
                : CHANNEL_ALL;
    if (header->channels > 1)
        self->settings.channel = chosen;
    const int before = self->channels.count;
    self->channels = (channel_choice){1, {chosen}};
    if (chosen != CHANNEL_ALL)
        return OPR_OK;
    for (int i = 0; i < header->channels && i < OPR_MAX_INSTANCES; self->channels.count = ++i)
        self->channels.numbers[i] = i;
    if (header->channels > OPR_MAX_INSTANCES && before != OPR_MAX_INSTANCES)
        opr_note(log,
                 "%s has %d channels; showing the first %d. To choose, name it once for each, with "
                 "`channel`",
                 name_for_messages(self), header->channels, OPR_MAX_INSTANCES);
    return OPR_OK;
}

// Reads them now, so that a bad file fails here and not when it is drawn.
static opr_status load_voxels(const document_volume *self, int frame, opr_error *err)
{
    if (opr_volume_header(self->volume)->memory == OPR_MEMORY_DEVICE)
        return OPR_OK;
    for (int i = 0; i < self->channels.count; i++)
        OPR_TRY(opr_volume_load(self->volume, self->channels.numbers[i], frame, err));
    return OPR_OK;
}

static opr_status load_property(document_volume *self, transfer_set *older_base, opr_error *err)
{
    const volume_settings *settings = &self->settings;
    const opr_volume *values = volume_source_values(self->source);
    if (property_load_base(older_base, values, &self->channels, content_shown(self), settings,
                           &self->base, err) != OPR_OK)
        return settings->property.file ? err->status : blame_file(name_for_messages(self), err);
    if (property_apply_edits(self->base, values, self->frame, settings, &self->transfers, err) !=
        OPR_OK)
        return blame_file(name_for_messages(self), err);
    const label_settings *labels = &settings->labels;
    if (labels->source.file || !self->base)
        return OPR_OK;
    if (property_needs_label_map(self->base, settings))
        return label_map_of_itself(self->source, self->channels.numbers[0], labels,
                                   &self->own_labels, err);
    return labels->hidden || labels->only || labels->colors.count
               ? OPR_FAIL(err, OPR_ERR_ARGUMENT,
                          "labels need a segmentation: add `labels FILE` for the same volume")
               : OPR_OK;
}

// A file that has been read may since have gone.
static opr_status load_transform(document_volume *self, const document_volume *older,
                                 opr_error *err)
{
    const transform_source *wanted = &self->settings.transform;
    self->transform = wanted->matrix[15] != 0 ? opr_matrix_of(wanted->matrix) : OPR_IDENTITY;
    self->transform_file = wanted->file;
    if (wanted->file && is_same_text(wanted->file, older->transform_file))
        self->transform = older->transform;
    else if (wanted->file)
        OPR_TRY(opr_transform_load(wanted->file, self->transform.m, err));
    return OPR_OK;
}

// Fills `self`, which has only its settings, name and frame so far.
static opr_status load(document_volume *self, const document_volume *older,
                       const load_context *context, text_pool *texts, opr_error *err)
{
    volume_settings *settings = &self->settings;
    OPR_TRY(load_transform(self, older, err));
    const bool is_open =
        older->source &&
        (!settings->source.path || volume_source_is_read_as(older->source, &settings->source));
    volume_source *source = is_open ? shared_hold(older->source) : NULL;
    if (!source)
        OPR_TRY(volume_source_open(&settings->source, NULL, context, &source, err));
    self->source = source;
    self->volume = source->volume;
    self->frame = nearest_frame(self->volume, settings->frame >= 0 ? settings->frame : self->frame);
    if (opr_volume_header(self->volume)->frames == 1)
        settings->fit_frame = OPR_ALL_FRAMES;
    // After an unload the same file is read again, and what was found in it still holds.
    const bool is_known = (is_open || !older->source) && older->base;
    self->content = older->content;
    self->content_set_as = settings->content;
    if ((!is_known || older->content_set_as != settings->content) &&
        find_content(self, err) != OPR_OK)
        return blame_file(name_for_messages(self), err);
    OPR_TRY(choose_channels(self, &context->log, err));
    // Fitting a series reads other frames, so the one that shows comes last.
    OPR_TRY(load_property(self, is_known ? older->base : NULL, err));
    if (load_voxels(self, self->frame, err) != OPR_OK)
        return blame_file(name_for_messages(self), err);
    volume_source_end_load(self->source);
    OPR_TRY(label_map_load(older->labels, self->volume, self->frame, settings, context,
                           &self->labels, err));
    if (self->labels)
        OPR_TRY(
            volume_source_pin_series(self->labels->source, texts, &settings->labels.series, err));
    OPR_TRY(scissor_map_load(older->cut, self->source,
                             self->labels ? self->labels : self->own_labels, &settings->scissors,
                             &self->cut, err));
    if (is_known && older->channels.numbers[0] == self->channels.numbers[0])
        memcpy(self->fitted_greys, older->fitted_greys, sizeof self->fitted_greys);
    return volume_source_pin_series(self->source, texts, &settings->source.series, err);
}

opr_status document_volume_load(document_volume *self, const volume_settings *wanted,
                                const load_context *context, text_pool *texts, opr_error *err)
{
    document_volume next = {*wanted,
                            self->id,
                            self->name,
                            .is_loaded = true,
                            .frame = self->frame,
                            .channels = self->channels};
    const opr_status status = load(&next, self, context, texts, err);
    document_volume_release(status == OPR_OK ? self : &next);
    if (status == OPR_OK)
        *self = next;
    return status;
}

// ---- Place ----

static bounds bounds_under(const document_volume *self, opr_matrix matrix)
{
    bounds box;
    opr_volume_bounds(self->volume, box.low, box.high);
    return opr_matrix_map_bounds(&matrix, box);
}

opr_matrix document_volume_pose(const document_volume *self)
{
    return opr_matrix_multiply(turned_and_moved(bounds_under(self, self->transform),
                                                self->settings.turn, self->settings.move),
                               self->transform);
}

bounds document_volume_bounds(const document_volume *self)
{
    return bounds_under(self, document_volume_pose(self));
}

opr_matrix document_volume_grid(const document_volume *self)
{
    return opr_matrix_multiply(document_volume_pose(self),
                               opr_matrix_of(opr_volume_header(self->volume)->index_to_lps));
}

// ---- The property ----

bool document_volume_labels(const document_volume *self, int place, opr_label_map *out)
{
    const bool has_map = self->labels && !self->settings.labels.source.is_mask;
    if (has_map || self->own_labels)
        *out = (has_map ? self->labels : self->own_labels)->map;
    else if (property_shows_labels(&self->base->recipe))
        *out = *opr_label_map(.volume = self->volume, .channel = self->channels.numbers[place]);
    else
        return false;
    out->frame = nearest_frame(out->volume, self->frame);
    return true;
}

bool document_volume_has_ramp(const document_volume *self)
{
    const transfer_recipe *recipe = &self->base->recipe;
    const opr_transfer_params *first = opr_transfer_describe(self->base->of[0]);
    const bool is_colored =
        recipe->content == OPR_CONTENT_PET || recipe->content == OPR_CONTENT_DOSE ||
        recipe->content == OPR_CONTENT_VECTOR_FIELD ||
        (recipe->content == OPR_CONTENT_FLUORESCENCE && first->color_count == 1);
    return recipe->is_fitted && !property_shows_labels(recipe) &&
           (property_is_chosen(&self->settings) || self->channels.count > 1 || is_colored);
}

volume_settings document_volume_with_property(const document_volume *self, property_source source)
{
    volume_settings wanted = self->settings;
    channel_settings *edits = &wanted.channels;
    edits->colors.count = edits->opacity_points.count = edits->color_points.count = 0;
    if (!source.colormap || !document_volume_has_ramp(self))
        edits->ranges.count = 0;
    wanted.property = source;
    if (!source.file) {
        wanted.opacity_unit_mm = 0;
        wanted.fit_frame = OPR_ALL_FRAMES;
    }
    if (source.file || source.preset || !property_has_source(&source)) {
        wanted.range[0] = wanted.range[1] = 0;
        wanted.logarithmic = false;
    }
    return wanted;
}

// ---- Time ----

int nearest_frame(const opr_volume *volume, int frame)
{
    const int frames = opr_volume_header(volume)->frames;
    return frame < frames ? frame : frames - 1;
}

opr_status document_volume_set_frame(document_volume *self, int frame, opr_error *err)
{
    const int own = nearest_frame(self->volume, frame);
    OPR_TRY(load_voxels(self, own, err));
    self->frame = own;
    return OPR_OK;
}

opr_status document_volume_prefetch(const document_volume *self, int frame, opr_error *err)
{
    const int own = nearest_frame(self->volume, frame);
    for (int i = 0; i < self->channels.count; i++)
        OPR_TRY(opr_volume_prefetch(self->volume, self->channels.numbers[i], own, err));
    return OPR_OK;
}
