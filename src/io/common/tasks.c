#include "io/common/tasks.h"

#include <pthread.h>

typedef struct team {
    const opr_tasks *tasks;
    const opr_progress *progress;
    pthread_t caller;
    pthread_mutex_t lock; // guards the fields below
    size_t next, done, failed;
    opr_status status;
    opr_error error;
} team;

static bool take_task(team *self, bool finished_one, size_t *index, size_t *done)
{
    pthread_mutex_lock(&self->lock);
    *done = self->done += finished_one;
    *index = self->next++;
    const bool taken = self->status == OPR_OK && *index < self->tasks->count;
    pthread_mutex_unlock(&self->lock);
    return taken;
}

static void keep_failure(team *self, size_t index, opr_status status, const opr_error *error)
{
    pthread_mutex_lock(&self->lock);
    if (self->status == OPR_OK || index < self->failed) {
        self->failed = index;
        self->status = status;
        self->error = *error;
    }
    pthread_mutex_unlock(&self->lock);
}

// One thread's part: as many tasks as it gets.
static void work(void *user, size_t member)
{
    (void)member;
    team *self = user;
    const opr_tasks *tasks = self->tasks;
    const bool reports = pthread_equal(pthread_self(), self->caller);
    opr_error error = {0};
    void *scratch = calloc(1, tasks->scratch_bytes + 1);
    opr_status status = scratch ? OPR_OK : opr_fail_memory(&error, tasks->scratch_bytes, "reading");
    size_t index = 0, done = 0;
    for (bool again = false; status == OPR_OK && take_task(self, again, &index, &done);
         again = true) {
        if (reports)
            status = opr_advance(self->progress, done, tasks->count, &error);
        if (status == OPR_OK)
            status = tasks->run(tasks->user, index, scratch, &error);
    }
    if (status != OPR_OK)
        keep_failure(self, index, status, &error);
    if (scratch && tasks->clean_up)
        tasks->clean_up(scratch);
    free(scratch);
}

// Small jobs run on one thread: waking others takes longer than the tasks do.
static bool is_worth_sharing(const opr_tasks *tasks)
{
    return tasks->count >= 16 || (tasks->count > 1 && tasks->task_bytes >= 16 << 10);
}

opr_status opr_tasks_run(const opr_tasks *tasks, const opr_progress *progress, opr_error *err)
{
    team self = {tasks, progress, pthread_self(), .lock = PTHREAD_MUTEX_INITIALIZER};
    opr_parallel_for(is_worth_sharing(tasks) ? (size_t)opr_thread_count() : 1, 1, work, &self);
    pthread_mutex_destroy(&self.lock);
    if (self.status != OPR_OK)
        return OPR_FAIL(err, self.status, "%s", self.error.message);
    return opr_advance(progress, tasks->count, tasks->count, err);
}
