#include "viewer/files/opener.h"

#include "base/common.h"
#include "document/edit.h"
#include "document/scene_format.h"
#include "document/scene_read.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

void opener_add(opener *self, const char *path, const char *series, opening how)
{
    if (self->count == OPR_COUNT(self->waiting))
        return;
    self->waiting[self->count].path = strdup(path);
    self->waiting[self->count].how = how;
    snprintf(self->waiting[self->count].series, sizeof self->waiting->series, "%s",
             series ? series : "");
    self->count += self->waiting[self->count].path != NULL;
}

static bool starts_scene(const char *path)
{
    const opr_format *format = NULL;
    struct stat info;
    return (stat(path, &info) == 0 && S_ISDIR(info.st_mode)) || is_scene_file(path) ||
           (opr_file_identify(path, &format, NULL) == OPR_OK && format->kind == OPR_FILE_VOLUME);
}

// A file manager lists files in any order, and an implant belongs to the scan that comes with it.
void opener_drop(opener *self, const char *const *paths, int count)
{
    char pattern[PATH_MAX];
    if (count > 1 &&
        opr_series_pattern(paths, (size_t)count, pattern, sizeof pattern) == (size_t)count &&
        *pattern && starts_scene(*paths)) {
        opener_add(self, pattern, NULL, OPENING_REPLACES);
        return;
    }
    int leader = 0;
    while (count > 1 && leader < count && !starts_scene(paths[leader]))
        leader++;
    if (leader < count)
        opener_add(self, paths[leader], NULL, OPENING_REPLACES);
    for (int i = 0; i < count; i++)
        if (i != leader)
            opener_add(self, paths[i], NULL, leader < count ? OPENING_FOLLOWS : OPENING_ADDS);
}

// ---- On the loader's thread. `incoming` starts as a copy of the window's document. ----

static opr_status read_scene(opener *self, const char *path, opr_error *err)
{
    const load_context context = self->incoming->context;
    self->kind = ARRIVED_SCENE;
    document_destroy(&self->incoming);
    OPR_TRY(document_create(context, &self->incoming, err));
    OPR_TRY(scene_file_read(path, self->incoming, err));
    if (!self->incoming->volume_count && !self->incoming->mesh_count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "%s: names no volume and no mesh", path);
    return document_load(self->incoming, err);
}

static opr_status read_alone(const opener *self, bool is_mesh, opr_error *err)
{
    document *copy = self->incoming;
    copy->settings.slices.axes = AXES_VOLUME;
    copy->settings.slices.along = 0;
    while (copy->volume_count)
        document_remove_volume(copy, copy->volume_count - 1);
    while (copy->mesh_count)
        document_remove_mesh(copy, copy->mesh_count - 1);
    OPR_TRY((is_mesh ? document_add_mesh : document_add_volume)(copy, self->waiting->path, err));
    if (!is_mesh && *self->waiting->series)
        OPR_TRY(document_set(copy, option_named("series"), 0, self->waiting->series, err));
    return document_load(copy, err);
}

static opr_status read_first(void *user, opr_log log, opr_progress progress, opr_error *err)
{
    opener *self = user;
    const char *path = self->waiting->path;
    if (!self->incoming)
        return opr_fail_memory(err, sizeof *self->incoming, "a document");
    self->incoming->context.log = log;
    self->incoming->context.progress = progress;
    if (is_scene_file(path))
        return read_scene(self, path, err);
    opr_file_kind kind = OPR_FILE_VOLUME;
    OPR_TRY(identify_file(&(source_settings){.path = path}, &kind, err));
    self->kind = kind == OPR_FILE_TRANSFER ? ARRIVED_TRANSFER
                 : kind == OPR_FILE_MESH   ? ARRIVED_MESH
                                           : ARRIVED_VOLUME;
    // Trying a function on the copy also does whatever slow measuring of the volume it needs.
    return kind == OPR_FILE_TRANSFER ? document_apply_transfer_file(self->incoming, path, err)
                                     : read_alone(self, kind == OPR_FILE_MESH, err);
}

// ---- On the window's thread ----

void opener_start(opener *self, const document *doc)
{
    if (!self->count || self->loading.busy)
        return;
    document_copy(doc, &self->incoming, NULL);
    loader_start(&self->loading, read_first, self);
}

bool opener_is_read(const opener *self)
{
    return self->loading.busy && atomic_load(&self->loading.done);
}

void opener_decide(opener *self, bool may_replace)
{
    self->may_replace = may_replace;
    if (!may_replace)
        atomic_store(&self->loading.cancelled, true);
}

void opener_forget_result(opener *self)
{
    self->may_replace = false;
    document_destroy(&self->incoming);
}

// If a drop's scan does not open, its implant must not land on the last patient.
void opener_remove_first(opener *self, bool has_failed)
{
    const bool takes_followers = has_failed && self->waiting->how == OPENING_REPLACES;
    do {
        free(self->waiting->path);
        list_remove(self->waiting, sizeof *self->waiting, &self->count, 0);
    } while (takes_followers && self->count && self->waiting->how == OPENING_FOLLOWS);
    opener_forget_result(self);
}

void opener_release(opener *self)
{
    if (self->loading.busy) {
        atomic_store(&self->loading.cancelled, true);
        loader_finish(&self->loading, &(opr_log){0}, NULL);
    }
    while (self->count)
        opener_remove_first(self, false);
}
