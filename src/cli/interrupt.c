#include "cli/interrupt.h"

#include "base/common.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int noted;

static struct {
    atomic_bool is_running;
    sem_t signalled;
    pthread_t thread;
    void (*wake)(void);
} waker;

static void note(int number)
{
    noted = number;
    if (waker.is_running)
        sem_post(&waker.signalled);
}

static void *wait_and_wake(void *unused)
{
    while (sem_wait(&waker.signalled) != 0)
        continue;
    waker.wake();
    return unused;
}

void interrupt_wake_with(void (*wake)(void))
{
    waker.wake = wake;
    waker.is_running = sem_init(&waker.signalled, 0, 0) == 0 &&
                       pthread_create(&waker.thread, NULL, wait_and_wake, NULL) == 0;
}

void interrupt_stop_waking(void)
{
    if (!atomic_exchange(&waker.is_running, false))
        return;
    sem_post(&waker.signalled);
    pthread_join(waker.thread, NULL);
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < OPR_COUNT(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 &&
            before.sa_handler != SIG_IGN) // as under nohup
            sigaction(numbers[i], &once, NULL);
    }
}

bool interrupted(void *unused)
{
    (void)unused;
    return noted != 0;
}

opr_status check_interrupt(opr_error *err)
{
    return noted
               ? OPR_FAIL(err, OPR_ERR_CANCELLED, "the export was interrupted; nothing was written")
               : OPR_OK;
}

void interrupt_pass_on(void)
{
    if (noted)
        raise(noted);
}
