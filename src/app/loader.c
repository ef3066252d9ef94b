#include "app/loader.h"

#include "app/scene.h"
#include "util/common.h"

static bool keep_progress(void *user, double fraction)
{
    loader *self = user;
    atomic_store(&self->percent, (int)(100 * fraction));
    return !atomic_load(&self->cancelled);
}

static void keep_note(void *user, const char *message)
{
    loader *self = user;
    if (self->note_count < MAX_LOADER_NOTES)
        opr_fail(&self->notes[self->note_count++], OPR_OK, "%s", message);
}

static void *load(void *user)
{
    loader *self = user;
    opr_error *err = &self->result;
    err->status = open_volume(&self->file, (opr_log){keep_note, self}, &self->volume, err);
    if (err->status == OPR_OK)
        err->status = opr_volume_load(self->volume, self->file.channel, self->file.frame, err);
    atomic_store(&self->done, true);
    return NULL;
}

opr_status loader_start(loader *self, const char *path, opr_error *err)
{
    self->file = default_volume_settings;
    self->file.path = path;
    self->file.progress = (opr_progress){keep_progress, self};
    self->note_count = 0;
    atomic_store(&self->percent, 0);
    atomic_store(&self->done, false);
    if (pthread_create(&self->thread, NULL, load, self) != 0)
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "%s: no thread could be started to load it; close some programs", path);
    self->busy = true;
    return OPR_OK;
}

opr_status loader_finish(loader *self, const opr_log *log, opr_volume **out, opr_error *err)
{
    pthread_join(self->thread, NULL);
    self->busy = false;
    // The last report may have come before the request.
    if (atomic_exchange(&self->cancelled, false))
        opr_fail(&self->result, OPR_ERR_CANCELLED, "%s: loading was cancelled", self->file.path);
    for (int i = 0; i < self->note_count; i++)
        opr_note(log, "%s", self->notes[i].message);
    if (self->result.status != OPR_OK) {
        opr_volume_destroy(&self->volume);
        return OPR_FAIL(err, self->result.status, "%s", self->result.message);
    }
    *out = self->volume;
    self->volume = NULL;
    return OPR_OK;
}

void loader_release(loader *self)
{
    if (!self->busy)
        return;
    atomic_store(&self->cancelled, true);
    opr_volume *unused = NULL;
    loader_finish(self, &(opr_log){0}, &unused, NULL);
}
