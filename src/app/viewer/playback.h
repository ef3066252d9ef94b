// Goes through the time points. Each is read on another thread while the one before it shows.
#ifndef APP_VIEWER_PLAYBACK_H
#define APP_VIEWER_PLAYBACK_H

#include "app/loader.h"
#include "app/scene.h"

typedef struct viewer viewer;

typedef struct playback {
    bool playing, seeking;
    int wanted; // while seeking
    double due_ms;

    loader reading;
    const scene *shown;
    int ahead;     // the time point that is being read, or has been
    bool is_ready; // it has been
} playback;

void playback_seek(playback *self, int frame);
// The time point that shows, or is about to.
int playback_position(const viewer *self);

// Call it before volumes come or go.
void playback_stop(playback *self);

// When playback_advance() next has something to do or to look for; infinity for never.
double playback_due_ms(const playback *self);
void playback_advance(viewer *self);

#endif
