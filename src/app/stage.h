// Draws the frame. The window and `render` both come here, so they give the same pixels.
#ifndef APP_STAGE_H
#define APP_STAGE_H

#include "app/canvas.h"
#include "app/peeler.h"
#include "app/report.h"

typedef struct stage {
    opr_gl *gl;
    geometry shapes;
    peeler layers, shadows;
    canvas offscreen;  // used when the options ask for what a default framebuffer may lack
    char warning[400]; // the driver's latest performance warning
} stage;

typedef struct shot {
    const scene *shown;
    const camera *eye;
    const view_settings *view;
    int width, height;
    int downscale;

    // For a tile of a larger picture: the whole one's size, and where this one's lower left lies.
    int whole[2], corner[2];
    int supersample; // how many of these pixels a side make one of the picture's; 0 for 1
    int cropped[2];  // pixels on the left and right that the window's panels hide
    bool count_samples;
    bool preview;
    bool (*cancel)(void *user);
    void *cancel_user;
} shot;

// Needs a current context. Says which back end runs, and why. Release it even on failure.
opr_status stage_create(stage *self, const settings *given, opr_log log, opr_error *err);
void stage_release(stage *self);

// Leaves the frame in the default framebuffer, and that bound.
opr_status stage_draw(stage *self, const shot *frame, opr_error *err);

// Whether a depth mode works on the framebuffer that stage_draw() uses.
opr_status stage_check_mode(stage *self, opr_depth_mode mode, opr_error *err);

// The step that was asked for, or else a typical one.
static inline double stage_step_voxels(const view_settings *view)
{
    return view->step_voxels > 0 ? view->step_voxels : 0.5;
}

// A step that was asked for is taken as it is. The diagnostics show a moving frame's work.
static inline int stage_refinement(const view_settings *view)
{
    if (view->refinement)
        return view->refinement;
    return view->step_voxels > 0 || view->display != OPR_DISPLAY_PICTURE ? 1 : 4;
}

// What the diagnostic displays span: millimetres or samples.
void stage_display_range(const shot *frame, double range[2]);

// For the newest frame that is finished, or with `wait` the last.
opr_render_stats stage_march_stats(const stage *self, bool wait);

// What --stats writes, for the last frame.
json_t *stage_stats(stage *self);

#endif
