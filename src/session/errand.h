// A call that runs on a thread of its own while the caller goes on.
#ifndef SESSION_ERRAND_H
#define SESSION_ERRAND_H

#include <opalray/base.h>

#include <pthread.h>

typedef opr_status errand_fn(void *user, opr_error *err);

// It starts as zeros, and must not move while it runs.
typedef struct errand {
    errand_fn *run;
    void *user;
    pthread_t thread;
    bool is_running;
    opr_status status;
    opr_error error;
} errand;

// Where no thread can be started, it runs at once.
void errand_start(errand *self, errand_fn *run, void *user);

// Waits for it, and gives its result. After that, or without a start, the result is OPR_OK.
opr_status errand_finish(errand *self, opr_error *err);

#endif
