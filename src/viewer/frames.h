// The window's frames, which get better for as long as nothing changes.
//
// A change gets a moving frame at once: the CPU marches it at whatever resolution keeps the frame
// rate up. Once things have been still for a moment a resting frame follows, at full resolution and
// with a refined step. Where that takes a while, a sharp frame with the moving step comes first,
// and each is shown band by band. Frames are kept, to redraw the overlay and the panel on.
//
// A resting frame of a pyramid waits for its bricks. If they are slow to come, it is cut short now
// and then for a moving frame, which shows those that have.
#ifndef VIEWER_FRAMES_H
#define VIEWER_FRAMES_H

#include "viewer/viewer.h"

typedef struct pacing {
    layout_pane place; // of the last frame
    canvas kept;
    bool is_kept;       // that holds the last frame
    bool at_rest;       // which is a resting one, and complete
    double moved_ms;    // when the last moving frame ended, or input cut a resting one short
    double ray_ms;      // what marching one pixel costs
    double overhead_ms; // what the rest of a frame costs
    double patience_ms; // how long a resting frame may wait before that
    char title[700];

    // The sharp or resting frame under way.
    int bands, bands_drawn;
    double march_ms;
} pacing;

opr_status frames_draw_moving(viewer *self, pacing *pace, opr_error *err);

// Whether the layout has given the 3D view another size, or has brought it or taken it away.
bool frames_are_misfit(const viewer *self, const pacing *pace);

// When frames_refine() should be called, unless the picture is at rest.
double frames_rest_due_ms(const pacing *pace);

// Draws and shows one more band or frame. What `cancel` cuts short is drawn by a later call.
opr_status frames_refine(viewer *self, pacing *pace, bool (*cancel)(void *user), void *user,
                         opr_error *err);

// The resting frame in one piece, so that the renderer's statistics are those of all of it.
opr_status frames_draw_at_once(viewer *self, pacing *pace, opr_error *err);

// Shows the last frame again, under a new overlay.
void frames_show_kept(viewer *self, pacing *pace);

void frames_release(pacing *pace);

#endif
