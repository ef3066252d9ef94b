// Writing files whole or not at all.
//
// A draft is a hidden file beside its destination, which takes the destination's name only when it
// is committed. Until then an older file there is untouched, however the process ends. A stream has
// nothing to replace, so its draft writes straight to it.
#ifndef OPR_BASE_DRAFT_H
#define OPR_BASE_DRAFT_H

#include "base/destination.h"

typedef struct opr_draft {
    char *name;      // for messages
    char *path;      // of the destination
    char *temporary; // the hidden file; NULL for a stream, and once committed
    char *older;     // a hidden name for the replaced file, while a commit may be taken back
    int descriptor;  // -1 once closed
} opr_draft;

// The draft gets the mode and the group of the file that it will replace. Where there is none, it
// gets those of `model`, or if that is NULL the usual ones. Release it even on failure.
opr_status opr_draft_open(opr_draft *self, const opr_destination *to, const struct stat *model,
                          opr_error *err);
opr_status opr_draft_append(opr_draft *self, const void *bytes, size_t size, opr_error *err);

// Waits until the bytes are on the disk. Committing does this too; drafts that wait for others
// should not hold descriptors.
opr_status opr_draft_close(opr_draft *self, opr_error *err);

// Gives all the drafts their names, or on failure puts every older file back.
opr_status opr_drafts_commit(opr_draft *drafts, size_t count, opr_error *err);

// Appends the last bytes and commits.
opr_status opr_draft_finish(opr_draft *self, const void *bytes, size_t size, opr_error *err);

// Removes the hidden file, unless it was committed. Accepts a draft that is all zeros.
void opr_draft_release(opr_draft *self);

#endif
