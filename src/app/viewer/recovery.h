// Recovery copies: unsaved edits, kept as scene files in a private folder of the user's.
//
// A window has a copy for as long as it has unsaved edits, and holds a lock on it. The lock ends
// with the process, however that ends. So a copy that can be locked was left by a window that did
// not close in order, and the next one offers it.
#ifndef APP_VIEWER_RECOVERY_H
#define APP_VIEWER_RECOVERY_H

#include <limits.h>
#include <stdbool.h>

typedef struct viewer viewer;

typedef struct recovery_copy {
    char path[PATH_MAX]; // empty for none
    int lock;
} recovery_copy;

typedef struct recovery {
    recovery_copy own, offered;
    char description[600]; // of the one that is offered
    bool has_warned;
} recovery;

// Writes this window's copy, or removes it.
void recovery_keep(viewer *self);
void recovery_drop(recovery *self);

// Offers the newest copy that was left, or the next older than the one on offer. `discard` deletes
// that one first.
void recovery_offer_next(recovery *self, bool discard);
// Leaves all of them for the next start.
void recovery_end_offer(recovery *self);
bool recovery_is_offered(const viewer *self);

// Has the opener read the copy on offer. Once it shows, recovery_adopt() makes it this window's.
void recovery_restore(viewer *self);
void recovery_adopt(viewer *self);

// Leaves the files as they are.
void recovery_release(recovery *self);

#endif
