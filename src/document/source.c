#include "document/source.h"

#include "base/common.h"
#include "base/vector.h"
#include "document/shared.h"

#include <stdlib.h>

static void note_cost(const char *path, const opr_volume_params *header,
                      const load_context *context)
{
    static const char remedy[] =
        "\"opalray convert\" turns it into OME-Zarr, which is read brick by brick";
    const double bytes = (double)header->size[0] * (double)header->size[1] *
                         (double)header->size[2] * (double)opr_type_size(header->type);
    if (header->sequential && header->streamed && !header->team)
        opr_note(&context->log,
                 "%s exceeds the free memory, and parts of it may be decoded many times; %s", path,
                 remedy);
    else if (!header->streamed && context->memory_budget && bytes > (double)context->memory_budget)
        opr_note(&context->log, "%s is held whole in host memory, over the budget; %s", path,
                 remedy);
}

opr_status identify_file(const source_settings *file, opr_file_kind *kind, opr_error *err)
{
    const opr_format *format = NULL;
    if (!file->raw_size[0] && !file->raw_type)
        OPR_TRY(opr_file_identify(file->path, &format, err));
    *kind = format ? format->kind : OPR_FILE_VOLUME;
    return OPR_OK;
}

// DICOM writes a name as FAMILY^GIVEN, and a date as YYYYMMDD.
static void write_title(const opr_offer *heard, char *title, size_t size)
{
    if (!heard->images) {
        snprintf(title, size, "%s%s", heard->is_series ? "Image " : "", heard->name);
        return;
    }
    char patient[96], date[16] = "";
    snprintf(patient, sizeof patient, "%.90s%s", heard->patient, *heard->patient ? ", " : "");
    for (char *c = patient; (c = strchr(c, '^'));)
        *c = ' ';
    if (strlen(heard->date) == 8)
        snprintf(date, sizeof date, "%.4s-%.2s-%.2s, ", heard->date, heard->date + 4,
                 heard->date + 6);
    snprintf(title, size, "%s%s%.120s (%zu image%s)", patient, date,
             *heard->description ? heard->description : "no description", heard->images,
             heard->images == 1 ? "" : "s");
}

static void hear_offer(void *user, const opr_offer *heard)
{
    enum { MOST_OFFERS = 4096 };
    offer_list *self = user;
    if (self->count == MOST_OFFERS || strlen(heard->name) >= sizeof self->items->name)
        return;
    offer *grown = realloc(self->items, (self->count + 1) * sizeof *grown);
    if (!grown)
        return;
    self->items = grown;
    offer *added = &grown[self->count++];
    *added = (offer){.is_series = heard->is_series, .is_chosen = heard->is_chosen};
    snprintf(added->name, sizeof added->name, "%s", heard->name);
    write_title(heard, added->title, sizeof added->title);
}

opr_offers offer_list_listen(offer_list *self)
{
    return (opr_offers){hear_offer, self};
}

static void destroy(void *object)
{
    opr_volume_destroy(&((volume_source *)object)->stand_in);
    opr_volume_destroy(&((volume_source *)object)->owned);
    free(((volume_source *)object)->offers.items);
}

static opr_status add_stand_in(volume_source *self, opr_error *err)
{
    return self->volume && opr_volume_header(self->volume)->memory == OPR_MEMORY_DEVICE
               ? opr_volume_create_stand_in(self->volume, &self->stand_in, err)
               : OPR_OK;
}

opr_status volume_source_wrap(const opr_volume *volume, opr_volume *owned, volume_source **out,
                              opr_error *err)
{
    *out = shared_create(sizeof **out, destroy);
    if (!*out) {
        opr_volume_destroy(&owned);
        return opr_fail_memory(err, sizeof **out, "a volume");
    }
    **out = (volume_source){.volume = volume, .owned = owned};
    const opr_status status = add_stand_in(*out, err);
    if (status != OPR_OK) {
        shared_drop(*out);
        *out = NULL;
    }
    return status;
}

// A volume keeps its progress callback for life, which is longer than the caller's may last.
static bool relay_progress(void *user, double fraction)
{
    const volume_source *self = user;
    return !self->progress.report || self->progress.report(self->progress.user, fraction);
}

opr_status volume_source_open(const source_settings *file, const opr_volume *grid_of,
                              const load_context *context, volume_source **out, opr_error *err)
{
    volume_source *self = NULL;
    OPR_TRY(volume_source_wrap(NULL, NULL, &self, err));
    self->read_as = *file;
    self->progress = context->progress;
    opr_open_params *params =
        opr_open_params(.raw_offset = file->raw_offset, .raw_type = file->raw_type,
                        .raw_big_endian = file->raw_big_endian, .log = context->log,
                        .series = file->series, .array = file->array,
                        .level = file->level == LEVEL_ANY ? 0 : file->level,
                        .keeps_level = file->level != LEVEL_ANY, .progress = {relay_progress, self},
                        .memory_budget = context->memory_budget, .team = context->team,
                        .axes = file->axes, .unit = file->unit, .grid_of = grid_of,
                        .as_labels = grid_of != NULL, .scene_format = file->format,
                        .offers = offer_list_listen(&self->offers));
    params->sets_missing = file->missing && settings_parse_missing(file->missing, &params->missing,
                                                                   &params->missing_value);
    if (grid_of)
        memcpy(self->model_grid, opr_volume_header(grid_of)->index_to_lps, sizeof self->model_grid);
    for (int axis = 0; axis < 3; axis++) {
        params->spacing_mm[axis] = file->spacing_mm[axis];
        params->raw_size[axis] = file->raw_size[axis];
    }
    const lent_array *lent = array_named(context->arrays, file->path);
    opr_status status =
        lent ? opr_volume_open_array(&lent->array, lent->name, params, &self->owned, err)
             : opr_volume_open(file->path, params, &self->owned, err);
    self->volume = self->owned;
    if (status == OPR_OK)
        status = add_stand_in(self, err);
    if (status != OPR_OK) {
        shared_drop(self);
        return status;
    }
    if (!context->only_copies)
        note_cost(file->path, opr_volume_header(self->volume), context);
    *out = self;
    return OPR_OK;
}

void volume_source_end_load(volume_source *self)
{
    if (self && self->progress.report) // one that is shared already must not be written to
        self->progress = (opr_progress){0};
}

bool volume_source_is_read_as(const volume_source *self, const source_settings *file)
{
    const source_settings *own = &self->read_as;
    const char *identity = opr_volume_header(self->volume)->series;
    return is_same_text(own->path, file->path) && is_same_text(own->array, file->array) &&
           (is_same_text(own->series, file->series) ||
            (identity && is_same_text(identity, file->series))) &&
           distance_between(own->spacing_mm, file->spacing_mm) == 0 && own->level == file->level &&
           memcmp(own->raw_size, file->raw_size, sizeof own->raw_size) == 0 &&
           own->raw_type == file->raw_type && own->raw_offset == file->raw_offset &&
           own->raw_big_endian == file->raw_big_endian && is_same_text(own->axes, file->axes) &&
           is_same_text(own->missing, file->missing) && own->unit == file->unit &&
           own->format == file->format;
}

opr_status volume_source_pin_series(const volume_source *self, text_pool *texts,
                                    const char **series, opr_error *err)
{
    const char *identity = opr_volume_header(self->volume)->series;
    return identity ? text_pool_keep(texts, identity, series, err) : OPR_OK;
}

double mesh_scale(const mesh_source *file, mesh_units beside, opr_unit own)
{
    return file->scale > 0   ? file->scale
           : beside.are_bare ? 1
                             : opr_unit_length_mm(own ? own : beside.given);
}

opr_status open_mesh(const mesh_source *file, mesh_units beside, const load_context *context,
                     opr_mesh **out, opr_error *err)
{
    opr_mesh_params *params =
        opr_mesh_params(.log = context->log, .space = file->space,
                        .unit_mm = file->scale > 0 || beside.are_bare
                                       ? mesh_scale(file, beside, OPR_UNIT_NONE)
                                       : 0,
                        .default_unit = beside.given, .progress = context->progress);
    memcpy(params->transform, file->transform.matrix, sizeof params->transform);
    if (file->transform.file)
        OPR_TRY(opr_transform_load(file->transform.file, params->transform, err));
    return opr_mesh_load(file->path, params, out, err);
}
