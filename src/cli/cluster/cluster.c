// Before each exchange the ranks vote. One that has failed casts its last vote on its way out, so
// the others learn of it at their next exchange and never wait for it in vain.
#include "cli/cluster/cluster.h"

#include "base/common.h"
#include "cli/cluster/wire.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void vote(cluster *self, bool has_failed, wire_call call, int size)
{
    int least[] = {has_failed ? self->team.rank : self->team.size, (int)call, -(int)call, size,
                   -size};
    self->is_cut_off = wire_least(self->link, least, OPR_COUNT(least), &self->ending) != OPR_OK;
    if (self->is_cut_off)
        return;
    if (least[0] < self->team.size) {
        self->is_culprit = least[0] == self->team.rank;
        opr_fail(&self->ending, OPR_ERR_IO, "rank %d has failed, so the job ends", least[0]);
    } else if (least[1] != -least[2] || least[3] != -least[4]) {
        opr_fail(&self->ending, OPR_ERR_ARGUMENT,
                 "the ranks are not drawing the same scene; give all the same options and files");
    }
}

static opr_status exchange(cluster *self, wire_call call, const void *sent, void *bytes,
                           size_t size, opr_error *err)
{
    if (!self->ending.status)
        vote(self, false, call, (int)size);
    if (!self->ending.status)
        self->is_cut_off =
            wire_pass(self->link, call, sent, bytes, (int)size, &self->ending) != OPR_OK;
    return self->ending.status ? OPR_FAIL(err, self->ending.status, "%s", self->ending.message)
                               : OPR_OK;
}

static opr_status broadcast(void *user, void *bytes, size_t size, opr_error *err)
{
    return exchange(user, WIRE_BROADCAST, NULL, bytes, size, err);
}

static opr_status all_to_all(void *user, const void *sent, void *received, size_t size_each,
                             opr_error *err)
{
    return exchange(user, WIRE_ALL_TO_ALL, sent, received, size_each, err);
}

static opr_status all_gather(void *user, void *parts, size_t size_each, opr_error *err)
{
    return exchange(user, WIRE_ALL_GATHER, NULL, parts, size_each, err);
}

opr_status cluster_join(cluster *self, opr_error *err)
{
    if (number_in("OMPI_COMM_WORLD_SIZE") < 2)
        return OPR_OK;
    int rank = 0, size = 0;
    OPR_TRY(wire_open(&self->link, &rank, &size, err));
    self->team =
        *opr_team(.user = self, .rank = rank, .size = size,
                  .neighbours = number_in("OMPI_COMM_WORLD_LOCAL_SIZE"), .broadcast = broadcast,
                  .all_to_all = all_to_all, .all_gather = all_gather);
    speak_as_rank(rank);
    cluster_share_cores(&self->team);
    return OPR_OK;
}

// More threads than cores would only take memory.
void cluster_share_cores(const opr_team *team)
{
    if (!team || team->neighbours < 2 || getenv("OMP_NUM_THREADS"))
        return;
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / team->neighbours;
    if (share < opr_thread_count())
        opr_limit_threads(share > 1 ? (int)share : 1);
}

// Once one rank of a job that it is stopping has gone, mpirun kills the rest.
void cluster_let_leader_tidy(const opr_team *team)
{
    if (team && team->rank && interrupted(NULL))
        sleep(1);
}

int cluster_leave(cluster *self, int status)
{
    if (!self->team.size)
        return status;
    if (!self->ending.status)
        vote(self, status != EXIT_SUCCESS, WIRE_NONE, 0);
    if (self->is_culprit)
        say_last_words();
    wire_close(self->link, self->is_cut_off);
    return status == EXIT_SUCCESS && self->ending.status ? EXIT_FAILURE : status;
}

int cluster_local_rank(const opr_team *team)
{
    return team ? number_in("OMPI_COMM_WORLD_LOCAL_RANK") : 0;
}

opr_status cluster_gather(const opr_team *team, uint64_t own, uint64_t **all, int *count,
                          opr_error *err)
{
    *count = team ? team->size : 1;
    *all = calloc((size_t)*count, sizeof own);
    if (!*all)
        return opr_fail_memory(err, (size_t)*count * sizeof own, "the ranks' figures");
    (*all)[team ? team->rank : 0] = own;
    return team ? team->all_gather(team->user, *all, sizeof own, err) : OPR_OK;
}
