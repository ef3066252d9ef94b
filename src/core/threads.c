// One pool of threads for the process.
//
// OpenMP's threads spin while they wait, and each of its loops waits for all of them. With more
// threads than cores, every loop then lasts several time slices, and only the environment can
// change that. Here a caller works on its own loop, helpers join in as they get a core, and nobody
// waits but for work that has been begun.
#include <opalray/threads.h>

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct loop {
    void (*work)(void *user, size_t index);
    void *user;
    size_t count, run;
    atomic_size_t next;

    // Under the pool's lock.
    int vacancies, helpers;
    struct loop *later;
} loop;

typedef struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, left; // a loop has vacancies; a helper has left one
    loop *loops;
    int started;
} thread_pool;

#define NEW_POOL                                                                                   \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0     \
    }

static thread_pool pool = NEW_POOL;
static int cores, threads_by_default;
static _Thread_local int limit;

// A child has none of its parent's other threads.
static void forget_helpers(void)
{
    pool = (thread_pool)NEW_POOL;
}

// This runs before a host pins its own threads to cores. Helpers may use all of those.
static cpu_set_t allowed;
__attribute__((constructor)) static void count_cores(void)
{
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    cores = is_known ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    const char *asked = getenv("OMP_NUM_THREADS"); // which batch systems set
    const long number = asked ? strtol(asked, NULL, 10) : 0;
    threads_by_default = number > 0 && number < cores ? (int)number : cores;
    pthread_atfork(NULL, NULL, forget_helpers);
}

int opr_thread_count(void)
{
    return limit < 1 ? threads_by_default : limit < cores ? limit : cores;
}

int opr_limit_threads(int most)
{
    const int before = limit;
    limit = most;
    return before;
}

static void work_on(loop *self)
{
    const int own_limit = opr_limit_threads(1);
    for (size_t first = 0; (first = atomic_fetch_add(&self->next, self->run)) < self->count;)
        for (size_t i = first; i < self->count && i < first + self->run; i++)
            self->work(self->user, i);
    opr_limit_threads(own_limit);
}

static void *help(void *unused)
{
    pthread_setname_np(pthread_self(), "opalray");
    sched_setaffinity(0, sizeof allowed, &allowed);
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        loop *open = pool.loops;
        while (open && !open->vacancies)
            open = open->later;
        if (!open) {
            pthread_cond_wait(&pool.posted, &pool.lock);
            continue;
        }
        open->vacancies--;
        open->helpers++;
        pthread_mutex_unlock(&pool.lock);
        work_on(open);
        pthread_mutex_lock(&pool.lock);
        open->vacancies = 0;
        if (--open->helpers == 0)
            pthread_cond_broadcast(&pool.left);
    }
    return unused;
}

// Helpers take none of the host's signals. Any that cannot be started are done without.
static void start_helpers(int wanted)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; pool.started < wanted && !pthread_create(&thread, NULL, help, NULL);
         pool.started++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void post(loop *self)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.started < self->vacancies)
        start_helpers(self->vacancies);
    self->later = pool.loops;
    pool.loops = self;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.posted);
}

static void withdraw(loop *self)
{
    pthread_mutex_lock(&pool.lock);
    loop **link = &pool.loops;
    while (*link != self)
        link = &(*link)->later;
    *link = self->later;
    while (self->helpers)
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void opr_parallel_for(size_t count, size_t run, void (*work)(void *user, size_t index), void *user)
{
    if (!count || !work)
        return;
    loop self = {work, user, count, .run = run < 1 ? 1 : run < count ? run : count};
    const size_t runs = (count - 1) / self.run + 1, threads = (size_t)opr_thread_count();
    const int helpers = self.vacancies = (int)(runs < threads ? runs : threads) - 1;
    if (helpers)
        post(&self);
    work_on(&self);
    if (helpers)
        withdraw(&self);
}
