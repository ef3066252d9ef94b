// Goes through the time points. Each is read on another thread while the one before it shows.
#ifndef VIEWER_STATE_PLAYBACK_H
#define VIEWER_STATE_PLAYBACK_H

#include "viewer/state/editor.h"
#include "viewer/system/loader.h"

typedef struct playback {
    bool playing, seeking;
    int wanted; // while seeking
    double due_ms;

    loader reading;
    document *copy; // for that thread, since volumes may come and go meanwhile
    int ahead;      // the time point that is being read, or has been
    bool is_ready;  // it has been
} playback;

void playback_seek(playback *self, int frame);
// The time point that shows, or is about to.
int playback_position(const playback *self, const document *doc);

// Also releases what it holds.
void playback_stop(playback *self);

// When playback_advance() next has something to do or to look for; infinity for never.
double playback_due_ms(const playback *self);
void playback_advance(playback *self, editor *edit);

#endif
