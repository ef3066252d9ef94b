// The stages' times in recent frames, and the comparison of all depth modes.
#ifndef APP_VIEWER_TIMINGS_H
#define APP_VIEWER_TIMINGS_H

#include <opalray/gl.h>

typedef struct viewer viewer;

enum { TIME_GEOMETRY, TIME_DEPTH, TIME_MARCH, TIME_COMPOSITE, STAGE_TIMES };
enum { KEPT_FRAMES = 100, COMPARED_MODES = OPR_DEPTH_MODE_OFF + 1, COMPARED_FRAMES = 9 };

typedef struct timings {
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

// The depth mode for the next moving frame.
int timings_mode(viewer *self);
// Call it after each one, with the viewer's `stats` filled.
void timings_count_frame(viewer *self);

// This thread's processor time, for `panel_so_far`.
double timings_clock_ms(void);
void timings_count_panel(timings *self);
// The median over recent frames; NaN without any.
double timings_panel_ms(const timings *self);

#endif
