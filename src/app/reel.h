// Where a movie's frames go: to ffmpeg for an MP4, or to numbered PNGs. Either is written in a
// hidden folder, and takes its own name only when all of it is there.
#ifndef APP_REEL_H
#define APP_REEL_H

#include "app/drawing.h"

#include <limits.h>
#include <sys/types.h>

typedef struct reel {
    const char *path;
    char folder[PATH_MAX]; // empty until it exists
    int first, count;      // of the frames added
    bool is_mp4;
    pid_t encoder; // 0 if none runs
    int pipe;      // to that
} reel;

// Release it even on failure.
opr_status reel_open(reel *self, const char *path, int first, const picture *shape,
                     double per_second, opr_error *err);
opr_status reel_add(reel *self, const picture *frame, opr_error *err);
opr_status reel_finish(reel *self, opr_error *err);

// Removes whatever was not finished.
void reel_release(reel *self);

#endif
