#include "render/outofcore/inbox.h"

#include "base/common.h"

#include <stdlib.h>

// After this, the view has probably moved on. If not, its rays ask again.
static const double patience_ms = 300;

struct opr_inbox {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    opr_background_job *first, *last;
    uint64_t render;
    int under_way;
    bool is_closed;
};

opr_status opr_inbox_create(opr_inbox **out, opr_error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return opr_fail_memory(err, sizeof **out, "a renderer");
    **out = (opr_inbox){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .first = NULL};
    return OPR_OK;
}

void opr_delivery_destroy(opr_delivery *delivery)
{
    opr_brick_release(&delivery->brick);
    free(delivery);
}

// Whoever is last to leave a closed inbox frees it.
static void unlock(opr_inbox *self)
{
    const bool is_last = self->is_closed && !self->under_way;
    pthread_mutex_unlock(&self->lock);
    if (!is_last)
        return;
    for (opr_background_job *job = self->first, *next = NULL; job; job = next) {
        next = job->next;
        opr_delivery_destroy((opr_delivery *)job);
    }
    free(self);
}

void opr_inbox_close(opr_inbox *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    unlock(self);
}

void opr_inbox_begin_render(opr_inbox *self, uint64_t render)
{
    pthread_mutex_lock(&self->lock);
    self->render = render;
    pthread_mutex_unlock(&self->lock);
}

static void deliver(opr_background_job *job, const opr_volume *volume)
{
    opr_delivery *delivery = (opr_delivery *)job;
    opr_inbox *self = delivery->inbox;
    pthread_mutex_lock(&self->lock);
    delivery->is_read =
        volume && !self->is_closed &&
        (delivery->render == self->render || opr_now_ms() < delivery->posted_ms + patience_ms);
    pthread_mutex_unlock(&self->lock);
    if (delivery->is_read)
        opr_brick_read(volume, &delivery->brick);
    opr_grid_release(&delivery->brick.order.held);

    pthread_mutex_lock(&self->lock);
    job->next = NULL;
    *(self->first ? &self->last->next : &self->first) = job;
    self->last = job;
    self->under_way--;
    pthread_cond_signal(&self->arrived);
    unlock(self);
}

void opr_inbox_order(opr_inbox *self, const opr_volume *volume, opr_delivery *delivery)
{
    delivery->job.run = deliver;
    delivery->inbox = self;
    delivery->posted_ms = opr_now_ms();
    pthread_mutex_lock(&self->lock);
    delivery->render = self->render;
    self->under_way++;
    pthread_mutex_unlock(&self->lock);
    opr_background_post(&opr_volume_insides(volume)->background, &delivery->job);
}

opr_delivery *opr_inbox_take(opr_inbox *self, int wait_ms)
{
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += wait_ms * (second / 1000);
    until = (struct timespec){until.tv_sec + until.tv_nsec / second, until.tv_nsec % second};
    pthread_mutex_lock(&self->lock);
    while (!self->first && wait_ms &&
           pthread_cond_timedwait(&self->arrived, &self->lock, &until) == 0) {
    }
    opr_background_job *job = self->first;
    self->first = job ? job->next : NULL;
    pthread_mutex_unlock(&self->lock);
    return (opr_delivery *)job;
}
