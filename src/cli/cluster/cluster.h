// The processes that mpirun has started to draw one picture together. Without mpirun there is only
// this one, and nothing here does any work.
#ifndef CLI_CLUSTER_CLUSTER_H
#define CLI_CLUSTER_CLUSTER_H

#include <opalray/opalray.h>

typedef struct cluster {
    opr_team team; // of size 0 for a process that is alone
    struct wire *link;
    opr_error ending; // why there will be no more votes
    bool is_culprit;  // this is the lowest rank that has failed
    bool is_cut_off;  // in the middle of an exchange
} cluster;

// `self` is all zeros, and stays where it is until cluster_leave().
opr_status cluster_join(cluster *self, opr_error *err);

// Every rank must come here, with its exit status. The lowest that failed says why.
int cluster_leave(cluster *self, int status);

// What follows takes the cluster's team, or NULL for a process that is alone.

// For each thread that will do parallel work.
void cluster_share_cores(const opr_team *team);

// After an interrupt, this gives the first rank time to remove what it has begun to write.
void cluster_let_leader_tidy(const opr_team *team);

// Among the ranks on this machine, from 0.
int cluster_local_rank(const opr_team *team);

// Gives each rank's `own`, in an array that the caller frees even on failure.
opr_status cluster_gather(const opr_team *team, uint64_t own, uint64_t **all, int *count,
                          opr_error *err);

#endif
