// Undo. It keeps whole copies of the document, so no edit has to say how it is taken back.
//
// The copies hold no voxels or vertices that a file can give again, so a volume that is closed
// frees its memory, and undoing that reads it anew. Options marked `viewing`, such as the camera
// and the time point, are no edits, and stay as they are unless a step leads to another scene
// file's document.
#ifndef DOCUMENT_HISTORY_H
#define DOCUMENT_HISTORY_H

#include "document/document.h"

enum { MAX_STATES = 101 };

// All zeros is an empty one.
typedef struct history {
    document *states[MAX_STATES];
    int count, present;
} history;

void history_clear(history *self);

// Makes one step of whatever has been edited since the last call.
void history_record(history *self, const document *doc);

// -1 undoes and 1 redoes. A step leaves the document loaded, or if it fails changes nothing.
bool history_can_step(const history *self, int direction);
opr_status history_step(history *self, document *doc, int direction, opr_error *err);

#endif
