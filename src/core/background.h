// Threads that read one volume while its users go on. They start with the first job, and end when
// there has been none for a moment.
#ifndef OPR_CORE_BACKGROUND_H
#define OPR_CORE_BACKGROUND_H

#include <opalray/opalray.h>

#include <pthread.h>
#include <sys/types.h>

typedef struct opr_background_job {
    // Called once, and owns the job from then on. `volume` is NULL for one that has been dropped.
    void (*run)(struct opr_background_job *job, const opr_volume *volume);
    struct opr_background_job *next;
} opr_background_job;

typedef struct opr_background {
    pthread_mutex_t lock;
    pthread_cond_t posted, ended;
    opr_background_job *first, *last;
    int threads, idle, waiting; // the last counts jobs
    bool is_stopping;
    pid_t process; // that the threads run in
    const opr_volume *volume;
    bool works_alone; // a job has no threads of the pool to help it
} opr_background;

void opr_background_init(opr_background *self, const opr_volume *volume, bool works_alone);

// Jobs begin in the order of these calls. Where no thread can be started, the job runs at once.
void opr_background_post(opr_background *self, opr_background_job *job);

// Drops the jobs that have not begun, and waits for the others.
void opr_background_stop(opr_background *self);

#endif
