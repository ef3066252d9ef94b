// Writing a store whole or not at all. Its draft is a hidden folder beside the destination, which
// takes the destination's name only when it is committed.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_DRAFT_H
#define OPR_IO_VOLUME_ZARR_WRITE_DRAFT_H

#include "base/draft.h"
#include "io/common/support.h"

typedef struct opr_zarr_draft {
    const char *name;         // as given, for messages
    char path[PATH_MAX];      // of the destination, absolute and without links
    char temporary[PATH_MAX]; // the hidden folder; empty if there is none
} opr_zarr_draft;

// Refuses a destination that may not be replaced, or that overlaps `source`, which may be NULL.
// Release the draft even on failure.
opr_status opr_zarr_draft_open(opr_zarr_draft *self, const char *name, const char *source,
                               opr_error *err);

// Creates a file, and the folders on the way to it. It is open for reading too. Write it with
// opr_draft_append() and opr_draft_close(), and call opr_draft_release() even on failure.
opr_status opr_zarr_draft_add(const opr_zarr_draft *self, const char *key, opr_draft *file,
                              opr_error *err);

// The same for a file without a name, which lasts until it is released.
opr_status opr_zarr_draft_add_scratch(const opr_zarr_draft *self, opr_draft *file, opr_error *err);

// Waits until all files are on the disk.
opr_status opr_zarr_draft_sync(const opr_zarr_draft *self, opr_error *err);
opr_status opr_zarr_draft_commit(opr_zarr_draft *self, opr_error *err);

// Removes the draft, or after a commit the store that it replaced. Returns false if some remains.
bool opr_zarr_draft_release(opr_zarr_draft *self);

#endif
