#include "viewer/system/loader.h"

#include "base/common.h"

#include <time.h>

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

    self->result.status = self->job(self->user, (opr_log){keep_note, self},
                                    (opr_progress){keep_progress, self}, &self->result);
    atomic_store(&self->done, true);
    return NULL;
}

void loader_start(loader *self, loader_job *job, void *user)
{
    self->job = job;
    self->user = user;
    self->note_count = 0;
    self->busy = true;
    atomic_store(&self->percent, 0);
    atomic_store(&self->done, false);
    self->joined = pthread_create(&self->thread, NULL, load, self) != 0;
    if (self->joined)
        load(self);
}

bool loader_wait(loader *self, double ms)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const long long ns = until.tv_nsec + (long long)(ms > 0 ? ms * 1e6 : 0);
    until.tv_sec += ns / 1000000000;
    until.tv_nsec = ns % 1000000000;
    self->joined = self->joined || pthread_timedjoin_np(self->thread, NULL, &until) == 0;
    return self->joined;
}

opr_status loader_finish(loader *self, const opr_log *log, opr_error *err)
{
    if (!self->joined)
        pthread_join(self->thread, NULL);
    self->joined = true;
    self->busy = false;
    if (atomic_exchange(&self->cancelled, false))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "loading was cancelled");
    for (int i = 0; i < self->note_count; i++)
        opr_note(log, "%s", self->notes[i].message);
    if (self->result.status != OPR_OK)
        return OPR_FAIL(err, self->result.status, "%s", self->result.message);
    return OPR_OK;
}
