// The stages' times in recent frames, and the comparison of all depth modes.
#ifndef VIEWER_STATE_TIMINGS_H
#define VIEWER_STATE_TIMINGS_H

#include "session/scene_renderer.h"

enum { TIME_GEOMETRY, TIME_DEPTH, TIME_MARCH, TIME_COMPOSITE, STAGE_TIMES };
enum { KEPT_FRAMES = 100, COMPARED_MODES = OPR_DEPTH_MODE_OFF + 1, COMPARED_FRAMES = 9 };

// Frames a second, over an unbroken run of frames.
typedef struct frame_rate {
    double since_ms, last_ms;
    int frames;
    double per_second;
} frame_rate;

typedef struct timings {
    opr_gl_stats stats; // these three are of the frame on screen
    opr_render_stats march;
    int downscale;
    frame_rate rate;

    double stages[KEPT_FRAMES][STAGE_TIMES]; // wrapping around
    int frames;
    double panel[KEPT_FRAMES], panel_so_far; // processor time, in milliseconds
    int panel_frames;

    int mode, frame; // where a comparison stands; mode 0 if none runs
    double trials[STAGE_TIMES][COMPARED_FRAMES];
    struct mode_result {
        bool is_known;
        opr_error failure;
        double ms[STAGE_TIMES];
    } results[COMPARED_MODES];
} timings;

void timings_compare(timings *self);

// The depth mode for the next moving frame: the chosen one, unless a comparison runs.
int timings_mode(timings *self, scene_renderer *renderer, int chosen);
// Call it after each one, with `stats` filled.
void timings_count_frame(timings *self, scene_renderer *renderer);

// The depth mode in use, and whether it is the chosen one.
void timings_name_mode(const timings *self, int chosen, char *name, size_t size);

// This thread's processor time, for `panel_so_far`.
double timings_clock_ms(void);
void timings_count_panel(timings *self);
// The median over recent frames; NaN without any.
double timings_panel_ms(const timings *self);

#endif
