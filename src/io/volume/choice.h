// Chooses one of a file's named arrays, and tells the user of the others.
#ifndef OPR_IO_VOLUME_CHOICE_H
#define OPR_IO_VOLUME_CHOICE_H

#include "io/common/input.h"

typedef struct opr_candidate {
    char *name;
    double merit; // the greatest is the default; one of 0 is taken only if it is asked for
} opr_candidate;

typedef struct opr_candidates {
    opr_candidate *items;
    size_t count, capacity;
} opr_candidates;

opr_status opr_candidates_add(opr_candidates *self, opr_text name, double merit, opr_error *err);
void opr_candidates_free(opr_candidates *self);

// For an array of this shape: 0 for a table or a list of points, and otherwise its size.
double opr_merit_of_shape(int rank, const int64_t *shape);

// `wanted` may be NULL, a name, or the last part of one that has slashes.
opr_status opr_candidates_choose(const opr_candidates *self, const opr_input *input,
                                 const char *wanted, size_t *out, opr_error *err);

#endif
