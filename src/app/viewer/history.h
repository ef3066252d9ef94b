// Undo. It keeps whole states of the settings, so no edit has to say how it is taken back. The
// camera, the cursor and the time point are no part of them, and it starts afresh with the volumes.
#ifndef APP_VIEWER_HISTORY_H
#define APP_VIEWER_HISTORY_H

#include <stdbool.h>

typedef struct viewer viewer;

enum { MAX_STATES = 101 };

typedef struct history {
    struct edit_state *states[MAX_STATES];
    int count, present;
    unsigned revision; // the viewer's, when it was last looked at
} history;

void history_clear(history *self);

// Makes one step of whatever has changed since the last call.
void history_record(viewer *self);

// -1 undoes and 1 redoes.
bool history_can_step(const history *self, int direction);
void history_step(viewer *self, int direction);

#endif
