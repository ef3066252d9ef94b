// Before each exchange the ranks vote. One that has failed casts its last vote on its way out, so
// the others learn of it at their next exchange and never wait for it in vain.
#include "app/cluster/cluster.h"

#include "app/cluster/wire.h"
#include "app/interrupt.h"
#include "app/report.h"
#include "base/common.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

static opr_team team;
static opr_error ending; // why there will be no more votes
static int culprit = -1;
static bool is_cut_off; // in the middle of an exchange

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void vote(bool has_failed, wire_call call, int size)
{
    int least[] = {has_failed ? team.rank : team.size, (int)call, -(int)call, size, -size};
    is_cut_off = wire_least(least, OPR_COUNT(least), &ending) != OPR_OK;
    if (is_cut_off)
        return;
    if (least[0] < team.size) {
        culprit = least[0];
        opr_fail(&ending, OPR_ERR_IO, "rank %d has failed, so the job ends", culprit);
    } else if (least[1] != -least[2] || least[3] != -least[4]) {
        opr_fail(&ending, OPR_ERR_ARGUMENT,
                 "the ranks are not drawing the same scene; give all the same options and files");
    }
}

static opr_status exchange(wire_call call, const void *sent, void *bytes, size_t size,
                           opr_error *err)
{
    if (!ending.status)
        vote(false, call, (int)size);
    if (!ending.status)
        is_cut_off = wire_pass(call, sent, bytes, (int)size, &ending) != OPR_OK;
    return ending.status ? OPR_FAIL(err, ending.status, "%s", ending.message) : OPR_OK;
}

static opr_status broadcast(void *user, void *bytes, size_t size, opr_error *err)
{
    (void)user;
    return exchange(WIRE_BROADCAST, NULL, bytes, size, err);
}

static opr_status all_to_all(void *user, const void *sent, void *received, size_t size_each,
                             opr_error *err)
{
    (void)user;
    return exchange(WIRE_ALL_TO_ALL, sent, received, size_each, err);
}

static opr_status all_gather(void *user, void *parts, size_t size_each, opr_error *err)
{
    (void)user;
    return exchange(WIRE_ALL_GATHER, NULL, parts, size_each, err);
}

opr_status cluster_join(opr_error *err)
{
    if (number_in("OMPI_COMM_WORLD_SIZE") < 2)
        return OPR_OK;
    int rank = 0, size = 0;
    OPR_TRY(wire_open(&rank, &size, err));
    team =
        *opr_team(.rank = rank, .size = size, .neighbours = number_in("OMPI_COMM_WORLD_LOCAL_SIZE"),
                  .broadcast = broadcast, .all_to_all = all_to_all, .all_gather = all_gather);
    speak_as_rank(rank);
    cluster_share_cores();
    return OPR_OK;
}

// Threads that outnumber the cores spin while they wait for each other.
void cluster_share_cores(void)
{
    if (team.neighbours < 2 || getenv("OMP_NUM_THREADS"))
        return;
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / team.neighbours;
    if (share < omp_get_max_threads())
        omp_set_num_threads(share > 1 ? (int)share : 1);
}

// Once one rank of a job that it is stopping has gone, mpirun kills the rest.
void cluster_let_leader_tidy(void)
{
    if (!cluster_leads() && interrupted(NULL))
        sleep(1);
}

int cluster_leave(int status)
{
    if (!team.size)
        return status;
    if (!ending.status)
        vote(status != EXIT_SUCCESS, WIRE_NONE, 0);
    if (culprit == team.rank)
        say_last_words();
    if (!is_cut_off)
        wire_close();
    return status == EXIT_SUCCESS && ending.status ? EXIT_FAILURE : status;
}

const opr_team *cluster_team(void)
{
    return team.size ? &team : NULL;
}

bool cluster_leads(void)
{
    return team.rank == 0;
}

int cluster_local_rank(void)
{
    return team.size ? number_in("OMPI_COMM_WORLD_LOCAL_RANK") : 0;
}

opr_status cluster_agree(opr_error *err)
{
    return team.size ? exchange(WIRE_NONE, NULL, NULL, 1, err) : OPR_OK;
}

opr_status cluster_gather(uint64_t own, uint64_t **all, int *count, opr_error *err)
{
    *count = team.size ? team.size : 1;
    *all = calloc((size_t)*count, sizeof own);
    if (!*all)
        return opr_fail_memory(err, (size_t)*count * sizeof own, "the ranks' figures");
    (*all)[team.rank] = own;
    return team.size ? all_gather(NULL, *all, sizeof own, err) : OPR_OK;
}
