// Draws a picture of any size: in tiles where need be, and supersampled.
#ifndef SESSION_TILES_H
#define SESSION_TILES_H

#include "session/session.h"

typedef struct cancellation {
    bool (*is_wanted)(void *user); // may be NULL
    void *user;
} cancellation;

// Fails with OPR_ERR_CANCELLED once that is wanted.
opr_status check_cancellation(cancellation cancel, opr_error *err);

// Whether this process gets the pictures: it is alone, or the first of its team.
static inline bool leads_team(const document *doc)
{
    return !doc->context.team || doc->context.team->rank == 0;
}

// Fills the session's `result` from a loaded document: its layout, with the filter and the
// annotations.
opr_status draw_picture(session *self, const document *doc, const camera *eye, cancellation cancel,
                        opr_error *err);

#endif
