// The processes that mpirun has started to draw one picture together. Without mpirun there is only
// this one, and nothing here does any work.
#ifndef APP_CLUSTER_CLUSTER_H
#define APP_CLUSTER_CLUSTER_H

#include <opalray/opalray.h>

opr_status cluster_join(opr_error *err);

// Every rank must come here, with its exit status. The lowest that failed says why.
int cluster_leave(int status);

// For each thread that will do parallel work.
void cluster_share_cores(void);

// After an interrupt, this gives the first rank time to remove what it has begun to write.
void cluster_let_leader_tidy(void);

// NULL for a process that is alone.
const opr_team *cluster_team(void);

// The first rank writes the files.
bool cluster_leads(void);

// Among the ranks on this machine, from 0.
int cluster_local_rank(void);

// Waits for all ranks, and fails if any has failed.
opr_status cluster_agree(opr_error *err);

// Gives each rank's `own`, in an array that the caller frees even on failure.
opr_status cluster_gather(uint64_t own, uint64_t **all, int *count, opr_error *err);

#endif
