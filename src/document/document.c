#include "document/document.h"

#include "base/common.h"
#include "document/layout.h"
#include "document/paths.h"
#include "document/placement.h"
#include "document/shared.h"
#include "document/slice_window.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct loaded_filter {
    opr_filter *filter;
    filter_settings made_as;
} loaded_filter;

static void destroy_file(void *object)
{
    free(((document_file *)object)->saved_edits);
}

opr_status document_leave_file(document *self, opr_error *err)
{
    document_file *made = shared_create(sizeof *made, destroy_file);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "a document");
    shared_drop(self->file);
    self->file = made;
    return OPR_OK;
}

opr_status document_create(load_context context, document **out, opr_error *err)
{
    document *self = *out = calloc(1, sizeof *self);
    if (self) {
        self->settings = default_scene_settings;
        self->context = context;
        shared_hold(context.arrays);
        self->texts = text_pool_create();
    }
    if (self && self->texts && document_leave_file(self, err) == OPR_OK)
        return OPR_OK;
    document_destroy(out);
    return opr_fail_memory(err, sizeof *self, "a document");
}

opr_status document_copy(const document *self, document **out, opr_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return opr_fail_memory(err, sizeof **out, "a document");
    **out = *self;
    for (int i = 0; i < self->volume_count; i++)
        document_volume_hold(&self->volumes[i]);
    for (int i = 0; i < self->mesh_count; i++)
        shared_hold(self->meshes[i].data);
    shared_hold(self->context.arrays);
    shared_hold(self->filter);
    shared_hold(self->texts);
    shared_hold(self->file);
    return OPR_OK;
}

void document_destroy(document **self)
{
    document *gone = *self;
    if (!gone)
        return;
    for (int i = 0; i < gone->volume_count; i++)
        document_volume_release(&gone->volumes[i]);
    for (int i = 0; i < gone->mesh_count; i++)
        shared_drop(gone->meshes[i].data);
    shared_drop(gone->context.arrays);
    shared_drop(gone->filter);
    shared_drop(gone->file);
    shared_drop(gone->texts);
    free(gone);
    *self = NULL;
}

void document_swap(document *a, document *b)
{
    const document first = *a;
    *a = *b;
    a->context = first.context;
    const load_context second = b->context;
    *b = first;
    b->context = second;
}

// ---- Volumes and meshes ----

static unsigned next_id(void)
{
    static atomic_uint last;
    return atomic_fetch_add(&last, 1) + 1;
}

static opr_status check_volume_room(const document *self, opr_error *err)
{
    if (self->volume_count == MAX_VOLUMES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "at most %d volumes can be shown together; for slices, name their folder",
                        MAX_VOLUMES);
    return OPR_OK;
}

static opr_status check_mesh_room(const document *self, opr_error *err)
{
    if (self->mesh_count == MAX_MESHES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there are more than %d meshes; merge some",
                        MAX_MESHES);
    return OPR_OK;
}

opr_status document_set_volume_path(document *self, int index, const char *path, opr_error *err)
{
    document_volume *item = &self->volumes[index];
    OPR_TRY(text_pool_keep(self->texts, path, &item->settings.source.path, err));
    item->name = last_component(item->settings.source.path);
    return OPR_OK;
}

opr_status document_set_mesh_path(document *self, int index, const char *path, opr_error *err)
{
    document_mesh *item = &self->meshes[index];
    OPR_TRY(text_pool_keep(self->texts, path, &item->settings.source.path, err));
    item->name = last_component(item->settings.source.path);
    return OPR_OK;
}

opr_status document_add_volume(document *self, const char *path, opr_error *err)
{
    OPR_TRY(check_volume_room(self, err));
    self->volumes[self->volume_count] =
        (document_volume){default_volume_settings, next_id(), .name = ""};
    if (path)
        OPR_TRY(document_set_volume_path(self, self->volume_count, path, err));
    self->volume_count++;
    return OPR_OK;
}

opr_status document_add_mesh(document *self, const char *path, opr_error *err)
{
    OPR_TRY(check_mesh_room(self, err));
    self->meshes[self->mesh_count] = (document_mesh){default_mesh_settings, next_id(), .name = ""};
    if (path)
        OPR_TRY(document_set_mesh_path(self, self->mesh_count, path, err));
    self->mesh_count++;
    return OPR_OK;
}

opr_status document_fill_volume(document *self, int index, volume_source *source, const char *name,
                                opr_error *err)
{
    self->volumes[index].source = source;
    return text_pool_keep(self->texts, name, &self->volumes[index].name, err);
}

opr_status document_fill_mesh(document *self, int index, mesh_data *data, const char *name,
                              opr_error *err)
{
    self->meshes[index].data = data;
    return text_pool_keep(self->texts, name, &self->meshes[index].name, err);
}

// A mesh need only meet one of the volumes. One that the user has moved is where it should be.
static void check_placement(document *self, const document_mesh *item)
{
    char hint[sizeof self->hint];
    const mesh_settings *s = &item->settings;
    if (!self->volume_count || !s->source.path || s->aim.is_set ||
        dot(s->move, s->move) + dot(s->turn, s->turn) > 0)
        return;
    for (int i = self->volume_count - 1; i >= 0; i--)
        if (!explain_placement(item, document_volume_bounds(&self->volumes[i]), hint, sizeof hint))
            return;
    memcpy(self->hint, hint, sizeof hint);
    opr_note(&self->context.log, "%s", hint);
}

static opr_status check_channel_room(int count, const char *name, opr_error *err)
{
    if (count > OPR_MAX_INSTANCES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: at most %d volumes and channels can be shown together; name fewer, or "
                        "choose with `channel`",
                        name, OPR_MAX_INSTANCES);
    return OPR_OK;
}

static opr_status load_meshes(document *self, bool has_new_volume, opr_error *err)
{
    if (self->volume_count)
        self->mesh_units = (mesh_units){.are_bare = !document_has_unit(self)};
    for (int i = self->volume_count - 1; i >= 0; i--)
        if (self->volumes[i].settings.source.unit)
            self->mesh_units.given = self->volumes[i].settings.source.unit;
    if (has_new_volume)
        *self->hint = '\0';
    for (document_mesh *item = self->meshes; item < self->meshes + self->mesh_count; item++) {
        const bool is_new = !document_mesh_is_loaded(item, self->mesh_units);
        if (is_new)
            OPR_TRY(document_mesh_load(item, self->mesh_units, &self->context, err));
        if (is_new || has_new_volume)
            check_placement(self, item);
    }
    return OPR_OK;
}

opr_status document_take_volume(document *self, const document_volume *item, opr_error *err)
{
    OPR_TRY(
        check_channel_room(document_channel_count(self) + item->channels.count, item->name, err));
    self->volumes[self->volume_count++] = *item;
    document_volume_hold(item);
    self->settings.solo = 0;
    OPR_TRY(document_volume_set_frame(&self->volumes[self->volume_count - 1], document_frame(self),
                                      err));
    return load_meshes(self, true, err);
}

opr_status document_take_mesh(document *self, const document_mesh *item, opr_error *err)
{
    OPR_TRY(check_mesh_room(self, err));
    self->meshes[self->mesh_count++] = *item;
    shared_hold(item->data);
    check_placement(self, item);
    return OPR_OK;
}

void document_remove_volume(document *self, int index)
{
    const bool names_time = self->volumes[index].settings.frame != FRAME_OF_SCENE;
    document_volume_release(&self->volumes[index]);
    list_remove(self->volumes, sizeof *self->volumes, &self->volume_count, index);
    slices_forget(&self->settings.slices, AXES_VOLUME, index, self->volume_count);
    for (int i = 0; i < self->volume_count && names_time; i++) // the others stay where they are
        if (self->volumes[i].frame)
            self->volumes[i].settings.frame = self->volumes[i].frame;
    self->settings.solo = 0;
}

void document_remove_mesh(document *self, int index)
{
    shared_drop(self->meshes[index].data);
    list_remove(self->meshes, sizeof *self->meshes, &self->mesh_count, index);
    slices_forget(&self->settings.slices, AXES_MESH, index, self->mesh_count);
    *self->hint = '\0';
}

bool document_has_only_files(const document *self)
{
    bool has = true;
    for (int i = 0; i < self->volume_count; i++)
        has &= self->volumes[i].settings.source.path &&
               !array_named(self->context.arrays, self->volumes[i].settings.source.path) &&
               !array_named(self->context.arrays, self->volumes[i].settings.labels.source.file);
    for (int i = 0; i < self->mesh_count; i++)
        has &= self->meshes[i].settings.source.path != NULL;
    return has;
}

// ---- Loading ----

static void destroy_filter(void *object)
{
    opr_filter_destroy(&((loaded_filter *)object)->filter);
}

static opr_status load_filter(document *self, opr_error *err)
{
    const filter_settings *wanted = &self->settings.filter;
    const filter_settings *own =
        self->filter ? &self->filter->made_as : &default_scene_settings.filter;
    if (own->kind == wanted->kind && own->sigma == wanted->sigma &&
        is_same_text(own->file, wanted->file))
        return OPR_OK;
    loaded_filter *made = shared_create(sizeof *made, destroy_filter);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "a filter");
    made->made_as = *wanted;
    opr_status status = OPR_OK;
    if (wanted->kind == OPR_FILTER_KERNEL)
        status = opr_filter_load(wanted->file, &made->filter, err);
    else if (wanted->kind)
        status = opr_filter_create(opr_filter_params(.kind = wanted->kind, .sigma = wanted->sigma),
                                   &made->filter, err);
    shared_drop(status == OPR_OK ? self->filter : made);
    if (status == OPR_OK)
        self->filter = made;
    return status;
}

static int named_frame(const document *self)
{
    for (int i = self->volume_count - 1; i >= 0; i--) {
        const volume_settings *settings = &self->volumes[i].settings;
        if (settings->frame != FRAME_OF_SCENE && !settings->pins_frame)
            return settings->frame;
    }
    return 0;
}

// Sets `has_opened` if any file was read.
static opr_status load_volumes(document *self, bool *has_opened, opr_error *err)
{
    int channels = 0;
    const int time = named_frame(self);
    for (document_volume *item = self->volumes; item < self->volumes + self->volume_count; item++) {
        OPR_TRY(settings_check_volume(&self->settings, &item->settings, err));
        const volume_source *older = item->source;
        if (item->settings.frame == FRAME_OF_SCENE && !item->settings.pins_frame) {
            item->is_loaded &= !item->volume || item->frame == nearest_frame(item->volume, time);
            item->frame = item->is_loaded ? item->frame : time;
        }
        if (!item->is_loaded)
            OPR_TRY(document_volume_load(item, &item->settings, &self->context, self->texts, err));
        *has_opened |= item->source != older;
        channels += item->channels.count;
        OPR_TRY(check_channel_room(channels, item->name, err));
    }
    const int count = document_frame_count(self);
    for (int i = 0; i < self->volume_count; i++)
        if (self->volumes[i].settings.frame >= count)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "%s: there is no frame %d; choose one from 0 to %d",
                            self->volumes[i].name, self->volumes[i].settings.frame, count - 1);
    if (self->settings.solo > channels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`solo` is %d, but the scene has %d volumes and channels",
                        self->settings.solo, channels);
    return OPR_OK;
}

int document_count_of(const document *doc, slice_axes kind)
{
    return kind == AXES_MESH    ? doc->mesh_count
           : kind == AXES_RULER ? doc->settings.marks[MARK_RULER].count
                                : doc->volume_count;
}

static opr_status check_slices(const document *doc, opr_error *err)
{
    const slice_settings *given = &doc->settings.slices;
    const int count = document_count_of(doc, given->axes), needed = given->axes >= AXES_MESH;
    if (count < needed || count < given->along)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the slices are to follow %s %d, but the scene has %d; add one, or change "
                        "`slice-axes` or `slice-along`",
                        given->axes == AXES_MESH    ? "mesh"
                        : given->axes == AXES_RULER ? "ruler"
                                                    : "volume",
                        given->along ? given->along : 1, count);
    for (int i = 0; i < doc->volume_count && slices_are_shown(given); i++) {
        const opr_volume_params *header = opr_volume_header(doc->volumes[i].volume);
        if (header->team || header->memory == OPR_MEMORY_DEVICE)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "%s: slices need its voxels in one process's host memory; use `layout "
                            "3d` without `slice-plane`",
                            doc->volumes[i].name);
    }
    return OPR_OK;
}

opr_status document_load_slices(document *self, opr_error *err)
{
    OPR_TRY(check_slices(self, err));
    for (int i = 0; i < self->volume_count && slices_are_shown(&self->settings.slices); i++)
        if (slice_window_load(&self->volumes[i], err) != OPR_OK)
            return blame_file(self->volumes[i].name, err);
    return OPR_OK;
}

opr_status document_load(document *self, opr_error *err)
{
    bool has_new_volume = false;
    OPR_TRY(settings_check_camera(&self->settings.camera, err));
    OPR_TRY(load_filter(self, err));
    OPR_TRY(load_volumes(self, &has_new_volume, err));
    OPR_TRY(load_meshes(self, has_new_volume, err));
    return document_load_slices(self, err);
}

void document_unload(document *self)
{
    for (int i = 0; i < self->volume_count; i++)
        document_volume_unload(&self->volumes[i]);
    for (document_mesh *item = self->meshes; item < self->meshes + self->mesh_count; item++)
        if (item->settings.source.path) {
            shared_drop(item->data);
            item->data = NULL;
        }
}

// ---- A loaded document ----

const opr_filter *document_filter(const document *self)
{
    return self->filter ? self->filter->filter : NULL;
}

int document_channel_count(const document *self)
{
    int count = 0;
    for (int i = 0; i < self->volume_count; i++)
        count += self->volumes[i].channels.count;
    return count;
}

int document_find_channel(const document *self, int *place)
{
    int index = 0;
    for (; index + 1 < self->volume_count && *place >= self->volumes[index].channels.count; index++)
        *place -= self->volumes[index].channels.count;
    return index;
}

int document_frame_count(const document *self)
{
    int most = 1;
    for (int i = 0; i < self->volume_count; i++) {
        const int frames = opr_volume_header(self->volumes[i].volume)->frames;
        most = frames > most ? frames : most;
    }
    return most;
}

int document_frame(const document *self)
{
    return (int)fmin(named_frame(self), document_frame_count(self) - 1);
}

// The first of the longest series names the time, and the others follow it.
opr_status document_set_frame(document *self, int frame, opr_error *err)
{
    document_volume *leader = NULL;
    for (document_volume *item = self->volumes; item < self->volumes + self->volume_count; item++) {
        if (item->settings.pins_frame)
            continue;
        OPR_TRY(document_volume_set_frame(item, frame, err));
        leader = !leader || item->frame > leader->frame ? item : leader;
    }
    for (document_volume *item = self->volumes; item < self->volumes + self->volume_count; item++)
        if (!item->settings.pins_frame)
            item->settings.frame = item == leader && item->frame ? item->frame : FRAME_OF_SCENE;
    return OPR_OK;
}

opr_status document_prefetch(const document *self, int frame, opr_error *err)
{
    for (int i = 0; i < self->volume_count; i++)
        if (!self->volumes[i].settings.pins_frame)
            OPR_TRY(document_volume_prefetch(&self->volumes[i], frame, err));
    return OPR_OK;
}

bounds document_bounds_of_volumes(const document *self)
{
    bounds box = empty_bounds;
    for (int i = 0; i < self->volume_count; i++) {
        const bounds one = document_volume_bounds(&self->volumes[i]);
        bounds_include(&box, one.low);
        bounds_include(&box, one.high);
    }
    return box;
}

bounds document_bounds(const document *self)
{
    bounds box = document_bounds_of_volumes(self);
    for (int i = 0; i < self->mesh_count; i++) {
        const bounds one = document_mesh_bounds(&self->meshes[i]);
        bounds_include(&box, one.low);
        bounds_include(&box, one.high);
    }
    return box;
}

// ---- What the files say of the world ----

opr_orientation document_orientation(const document *self)
{
    bool is_anatomical = false;
    for (int i = 0; i < self->volume_count; i++)
        is_anatomical |=
            opr_volume_describe(self->volumes[i].volume)->orientation == OPR_ORIENTATION_ANATOMICAL;
    for (int i = 0; i < self->mesh_count && !self->volume_count; i++)
        is_anatomical |= self->meshes[i].settings.source.space ||
                         self->meshes[i].data->mesh.file_space == OPR_SPACE_RAS;
    return is_anatomical        ? OPR_ORIENTATION_ANATOMICAL
           : self->volume_count ? opr_volume_describe(self->volumes[0].volume)->orientation
                                : OPR_ORIENTATION_PLAIN;
}

bool document_has_unit(const document *self)
{
    bool has_unit = false;
    for (int i = 0; i < self->volume_count; i++)
        has_unit |= opr_volume_describe(self->volumes[i].volume)->unit != OPR_UNIT_NONE;
    for (int i = 0; i < self->mesh_count && !self->volume_count; i++)
        has_unit |= self->meshes[i].settings.source.scale > 0 || self->meshes[i].data->mesh.unit;
    return has_unit;
}
