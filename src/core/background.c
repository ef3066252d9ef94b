#include "core/background.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static _Thread_local bool is_in_background;

bool opr_is_in_background(void)
{
    return is_in_background;
}

void opr_background_init(opr_background *self, const opr_volume *volume, bool works_alone)
{
    *self = (opr_background){PTHREAD_MUTEX_INITIALIZER,
                             PTHREAD_COND_INITIALIZER,
                             PTHREAD_COND_INITIALIZER,
                             .process = getpid(),
                             volume,
                             works_alone};
}

// A forked child has none of the threads.
static void lock(opr_background *self)
{
    if (self->process != getpid())
        opr_background_init(self, self->volume, self->works_alone);
    pthread_mutex_lock(&self->lock);
}

static opr_background_job *take(opr_background *self)
{
    opr_background_job *job = self->first;
    self->first = job ? job->next : NULL;
    self->waiting -= job != NULL;
    return job;
}

static opr_background_job *await_job(opr_background *self)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    self->idle++;
    while (!self->first && !self->is_stopping &&
           pthread_cond_timedwait(&self->posted, &self->lock, &until) == 0) {
    }
    self->idle--;
    return take(self);
}

static void *work(void *user)
{
    opr_background *self = user;
    pthread_setname_np(pthread_self(), "opalray-read");
    is_in_background = true;
    opr_limit_threads(self->works_alone);
    pthread_mutex_lock(&self->lock);
    for (opr_background_job *job; (job = await_job(self));) {
        pthread_mutex_unlock(&self->lock);
        job->run(job, self->volume);
        pthread_mutex_lock(&self->lock);
    }
    self->threads--;
    pthread_cond_broadcast(&self->ended);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

// It takes none of the host's signals.
static bool start_thread(opr_background *self)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&thread, NULL, work, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

void opr_background_post(opr_background *self, opr_background_job *job)
{
    lock(self);
    if (self->waiting >= self->idle && self->threads < opr_thread_count())
        self->threads += start_thread(self);
    const bool has_threads = self->threads > 0;
    if (has_threads) {
        job->next = NULL;
        *(self->first ? &self->last->next : &self->first) = job;
        self->last = job;
        self->waiting++;
    }
    pthread_mutex_unlock(&self->lock);
    if (has_threads)
        pthread_cond_signal(&self->posted);
    else
        job->run(job, self->volume);
}

void opr_background_stop(opr_background *self)
{
    lock(self);
    for (opr_background_job *job; (job = take(self));)
        job->run(job, NULL);
    self->is_stopping = true;
    pthread_cond_broadcast(&self->posted);
    while (self->threads)
        pthread_cond_wait(&self->ended, &self->lock);
    self->is_stopping = false;
    pthread_mutex_unlock(&self->lock);
}
