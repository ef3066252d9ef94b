// The few things that the ranks need of MPI. open_mpi.c has them, or absent.c says why not.
#ifndef CLI_CLUSTER_WIRE_H
#define CLI_CLUSTER_WIRE_H

#include <opalray/opalray.h>

typedef enum wire_call { WIRE_NONE, WIRE_BROADCAST, WIRE_ALL_TO_ALL, WIRE_ALL_GATHER } wire_call;

typedef struct wire wire;

// Whether MPI can be used. Nothing is started.
opr_status wire_check(opr_error *err);

// A later fault of MPI's own ends the job, with its message.
opr_status wire_open(wire **out, int *rank, int *size, opr_error *err);
// `is_cut_off` says that MPI must not be called again.
void wire_close(wire *self, bool is_cut_off);

// An interrupt ends the wait of these two. They then fail, and MPI must not be called again.

// Leaves the least of each number among the ranks.
opr_status wire_least(const wire *self, int *numbers, int count, opr_error *err);

// As opr_team describes them. Only WIRE_ALL_TO_ALL reads `sent`.
opr_status wire_pass(const wire *self, wire_call call, const void *sent, void *bytes, int size,
                     opr_error *err);

#endif
