#include "core/team.h"

#include "base/common.h"

#include <stdlib.h>

enum { ROUND_BYTES = 16 << 20 };

// Each member merges one part of everyone's records, so none sends or receives more than all of its
// own, however large the team.
static opr_status fold_round(const opr_team *team, const opr_fold *job, size_t part_bytes,
                             char *parts, opr_error *err)
{
    char *received = parts + (size_t)team->size * part_bytes,
         *own = parts + (size_t)team->rank * part_bytes;
    OPR_TRY(team->all_to_all(team->user, parts, received, part_bytes, err));
    memcpy(own, received + (size_t)job->first * part_bytes, part_bytes);
    for (int turn = 1; turn < team->size; turn++) {
        const int rank = job->first + turn < team->size ? job->first + turn : team->size - 1 - turn;
        for (size_t at = 0; at < part_bytes; at += job->record_bytes)
            job->merge(job->context, own + at, received + (size_t)rank * part_bytes + at);
    }
    return team->all_gather(team->user, parts, part_bytes, err);
}

opr_status opr_team_fold(const opr_team *team, const opr_fold *job, opr_error *err)
{
    if (!team || !job->count)
        return OPR_OK;
    const size_t members = (size_t)team->size, total = job->count * job->record_bytes;
    const size_t at_once = (total < ROUND_BYTES ? total : ROUND_BYTES) / job->record_bytes;
    const size_t part_bytes = (at_once / members + 1) * job->record_bytes,
                 round = members * part_bytes;
    char *parts = calloc(2, round);
    opr_status status = parts ? OPR_OK : opr_fail_memory(err, 2 * round, "sharing results");
    for (size_t done = 0; done < total && status == OPR_OK; done += round) {
        const size_t bytes = total - done < round ? total - done : round;
        memcpy(parts, (char *)job->records + done, bytes);
        status = fold_round(team, job, part_bytes, parts, err);
        memcpy((char *)job->records + done, parts, bytes);
    }
    free(parts);
    return status;
}

static void keep_if_same(const void *context, void *into, const void *next)
{
    (void)context;
    uint64_t *own = into;
    own[1] |= own[0] != *(const uint64_t *)next;
}

opr_status opr_team_compare(const opr_team *team, uint64_t own, bool *is_same, opr_error *err)
{
    uint64_t record[2] = {own, 0};
    OPR_TRY(opr_team_fold(team, &(opr_fold){record, 1, sizeof record, .merge = keep_if_same}, err));
    *is_same = !record[1];
    return OPR_OK;
}

static void add_count(const void *context, void *into, const void *next)
{
    (void)context;
    *(uint64_t *)into += *(const uint64_t *)next;
}

opr_status opr_team_add_counts(const opr_team *team, uint64_t *counts, size_t count, opr_error *err)
{
    return opr_team_fold(team, &(opr_fold){counts, count, sizeof *counts, .merge = add_count}, err);
}

static void add_sum(const void *context, void *into, const void *next)
{
    (void)context;
    *(double *)into += *(const double *)next;
}

opr_status opr_team_add_sums(const opr_team *team, double *sums, size_t count, opr_error *err)
{
    return opr_team_fold(team, &(opr_fold){sums, count, sizeof *sums, .merge = add_sum}, err);
}
