// Where a movie's frames go: to ffmpeg for an MP4, to numbered PNGs, or as PNGs one after another
// to a stream. Files take their names together, and only when all of the movie is there.
#ifndef APP_REEL_H
#define APP_REEL_H

#include "app/ffmpeg.h"
#include "app/movie.h"
#include "app/output.h"

typedef enum reel_form { REEL_MP4, REEL_NUMBERED, REEL_STREAM } reel_form;

typedef struct reel {
    const char *path;
    const movie *plan;
    reel_form form;
    output next;
    opr_draft *drafts; // one for each numbered frame so far, or else one in all
    size_t count;
    ffmpeg encoder;
} reel;

// Finds whether the run's movie may be written, as output_check() does for each of its files.
// `time_points` is that of the scene, or INT_MAX while that is unknown.
opr_status reel_check(const char *path, const settings *run, int time_points, bool *replaces,
                      opr_error *err);

// Release it even on failure.
opr_status reel_open(reel *self, const char *path, const settings *run, const movie *plan,
                     const picture *shape, opr_error *err);
opr_status reel_add(reel *self, const picture *frame, opr_error *err);
opr_status reel_finish(reel *self, opr_error *err);

// Removes whatever was not finished.
void reel_release(reel *self);

#endif
