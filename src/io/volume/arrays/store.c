#include "io/volume/arrays/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef OPR_HDF5_SONAME
const opr_store_kind *const opr_hdf5_store = NULL;
#endif
#ifndef OPR_NETCDF_SONAME
const opr_store_kind *const opr_netcdf_store = NULL;
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void opr_stores_lock(void)
{
    pthread_mutex_lock(&lock);
}

void opr_stores_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

opr_status opr_store_load(const opr_store_kind *kind, opr_error *err)
{
    return kind ? kind->load(err)
                : OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                           "needs HDF5, which this build lacks; install libhdf5-dev and build "
                           "Opalray again");
}

opr_status opr_store_open(opr_store *self, const opr_store_kind *kind, const char *path,
                          opr_error *err)
{
    *self = (opr_store){0};
    opr_file regular; // the libraries would take a URL, or wait on a pipe
    OPR_TRY(opr_file_open(path, &regular, err));
    opr_file_close(&regular);
    OPR_TRY(kind->open(self, path, err));
    self->kind = kind;
    return OPR_OK;
}

void opr_store_close(opr_store *self)
{
    if (self->kind)
        self->kind->close(self);
    self->kind = NULL;
}

// The child leaves the host's output and its core files alone. With all signals blocked, a fault
// ends it without running the host's handlers; only abort() unblocks its own.
static _Noreturn void run_child(void (*trial)(void *user), void *user, int report)
{
    enum { MOST_SECONDS = 5 };
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    trial(user);
    _exit(write(report, "", 1) != 1);
}

// A pipe tells the outcome, since a host may collect the statuses of all its children. Where no
// process can be started, the file has to be trusted.
opr_status opr_rehearse(void (*trial)(void *user), void *user, opr_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return OPR_OK;
    const pid_t child = fork();
    if (child == 0)
        run_child(trial, user, ends[1]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    const bool has_ended = child < 0 || read(ends[0], &(char){0}, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return has_ended
               ? OPR_OK
               : OPR_FAIL(
                     err, OPR_ERR_FORMAT,
                     "is damaged, so that its format's library crashes or hangs on it" OPR_AGAIN);
}
