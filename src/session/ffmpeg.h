// Encodes an MP4 by running ffmpeg, and feeding it raw frames.
#ifndef SESSION_FFMPEG_H
#define SESSION_FFMPEG_H

#include "base/draft.h"
#include "session/drawing.h"

#include <sys/types.h>

typedef struct ffmpeg {
    const char *name; // of the movie, for messages
    pid_t child;      // 0 if none runs
    int input, log;
} ffmpeg;

// It writes into the draft, which must stay open until it has finished.
opr_status ffmpeg_start(ffmpeg *self, const opr_draft *into, const picture *shape,
                        double per_second, opr_error *err);

// Another thread may do this. If it fails, the second gives ffmpeg's own reason.
opr_status ffmpeg_add(const ffmpeg *self, const picture *frame, opr_error *err);
opr_status ffmpeg_explain(ffmpeg *self, opr_error *err);

// Kills it, so that an ffmpeg_add() that is under way fails.
void ffmpeg_interrupt(const ffmpeg *self);

opr_status ffmpeg_finish(ffmpeg *self, opr_error *err);

// Kills it, if it still runs.
void ffmpeg_release(ffmpeg *self);

#endif
