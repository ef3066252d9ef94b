// What the members of a team do together.
#ifndef OPR_CORE_TEAM_H
#define OPR_CORE_TEAM_H

#include <opalray/opalray.h>

// The first of `count` things that are shared out evenly, for a rank from 0 up to the team's size.
static inline int opr_team_share(const opr_team *team, int rank, int64_t count)
{
    return (int)(team ? count * rank / team->size : count * rank);
}

static inline int opr_team_rank(const opr_team *team)
{
    return team ? team->rank : 0;
}

// Each member has `count` records, and merges others' into its own, one by one.
typedef struct opr_fold {
    void *records;
    size_t count, record_bytes;
    void (*merge)(const void *context, void *into, const void *next);
    const void *context;
    int first; // the ranks are taken from here upwards, and then from below here downwards
} opr_fold;

// Leaves the same result with every member. Without a team it does nothing.
opr_status opr_team_fold(const opr_team *team, const opr_fold *job, opr_error *err);

// Whether all members give the same number.
opr_status opr_team_compare(const opr_team *team, uint64_t own, bool *is_same, opr_error *err);

// Folds whole numbers, or doubles, by adding them up.
opr_status opr_team_add_counts(const opr_team *team, uint64_t *counts, size_t count,
                               opr_error *err);
opr_status opr_team_add_sums(const opr_team *team, double *sums, size_t count, opr_error *err);

#endif
