#include "session/errand.h"

#include "base/common.h"

static void *run_errand(void *user)
{
    errand *self = user;
    self->status = self->run(self->user, &self->error);
    return NULL;
}

void errand_start(errand *self, errand_fn *run, void *user)
{
    self->run = run;
    self->user = user;
    self->is_running = pthread_create(&self->thread, NULL, run_errand, self) == 0;
    if (!self->is_running)
        run_errand(self);
}

opr_status errand_finish(errand *self, opr_error *err)
{
    if (self->is_running)
        pthread_join(self->thread, NULL);
    const opr_status status = self->status;
    self->is_running = false;
    self->status = OPR_OK;
    return status == OPR_OK ? OPR_OK : OPR_FAIL(err, status, "%s", self->error.message);
}
