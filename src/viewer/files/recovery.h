// Recovery copies: unsaved edits, kept as scene files in a private folder of the user's.
//
// A window has a copy for as long as it has unsaved edits, and holds a lock on it. The lock ends
// with the process, however that ends. So a copy that can be locked was left by a window that did
// not close in order, and the next one offers it.
#ifndef VIEWER_FILES_RECOVERY_H
#define VIEWER_FILES_RECOVERY_H

#include "document/document.h"
#include "viewer/state/feedback.h"

#include <limits.h>

typedef struct recovery_copy {
    char path[PATH_MAX]; // empty for none
    int lock;
} recovery_copy;

typedef struct recovery {
    feedback *out;
    recovery_copy own, offered;
    char description[600]; // of the one that is offered
    bool has_warned;
} recovery;

// Writes this window's copy, or removes it.
void recovery_keep(recovery *self, const document *doc);
void recovery_drop(recovery *self);

// Offers the newest copy that was left, or the next older than the one on offer. `discard` deletes
// that one first.
void recovery_offer_next(recovery *self, bool discard);
// Leaves all of them for the next start.
void recovery_end_offer(recovery *self);

// The copy on offer has been opened as `doc`. It becomes this window's, and the document belongs to
// the scene file that it had.
void recovery_adopt(recovery *self, const document *doc);

// Leaves the files as they are.
void recovery_release(recovery *self);

#endif
