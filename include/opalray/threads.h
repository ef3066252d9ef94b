/// The threads on which the libraries work. They sleep while they wait, so that several renders
/// share a machine fairly, and a forked child starts its own.
#ifndef OPALRAY_THREADS_H
#define OPALRAY_THREADS_H

#include <opalray/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/// How many threads work on a call from this thread, itself included: its limit, or else
/// `OMP_NUM_THREADS`, and at most one for each core that the process may use. Threads: any.
OPR_API int opr_thread_count(void);

/// Sets the calling thread's limit, or lifts it with 0. Returns the one before. Threads: any.
OPR_API int opr_limit_threads(int most);

/// Calls `work` for each index below `count` on those threads, and returns when all calls have. A
/// thread takes `run` indices at a time. Within `work`, the limit is 1. A reader of voxels can use
/// this in place of threads of its own. Threads: any.
OPR_API void opr_parallel_for(size_t count, size_t run, void (*work)(void *user, size_t index),
                              void *user);

/// Whether the calling thread is one of those that read a volume in the background. No call waits
/// for such a read alone, so a reader should report no progress. Threads: any.
OPR_API bool opr_is_in_background(void);

#ifdef __cplusplus
}
#endif

#endif
