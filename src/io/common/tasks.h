// The parts of one read, such as slices or chunks, shared among threads.
#ifndef OPR_IO_COMMON_TASKS_H
#define OPR_IO_COMMON_TASKS_H

#include "io/common/support.h"

typedef struct opr_tasks {
    size_t count;
    const void *user;
    opr_status (*run)(const void *user, size_t index, void *scratch, opr_error *err);

    // The size of each thread's scratch memory, which starts zeroed and persists between its tasks.
    size_t scratch_bytes;
    void (*clean_up)(void *scratch); // optional

    size_t task_bytes; // roughly how many bytes one task decodes
} opr_tasks;

// Reports progress on the calling thread. Of several failures it gives that of the first task, so
// the message does not depend on timing.
opr_status opr_tasks_run(const opr_tasks *tasks, const opr_progress *progress, opr_error *err);

#endif
