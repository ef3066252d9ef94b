// The parts of the window, put together. Only these five files see all of them:
//
//   window.c    the loop, and when to draw what
//   frames.c    moving and resting frames
//   input.c     GLFW's events, and which part gets each
//   keys.c      what each key does
//   overlay.c   what is drawn over the picture
//
// Each folder includes only those below it:
//
//   panel/           the widgets: the tabs, the slices and the dialogs
//   files/           opening, saving and exporting
//   tools/           the edits that the mouse, keys and tabs make
//   state/           the document as it is edited, the layout, playback and timings
//   system/, ui/     GLFW and threads; Dear ImGui
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "viewer/annotation_layer.h"
#include "viewer/panel/panel.h"
#include "viewer/tools/pointer.h"

enum { MAX_EVENTS = 1024 };

// GLFW's callbacks also run in the middle of a frame, so they only add to this.
typedef struct event_queue {
    ui_event all[MAX_EVENTS];
    int count;
} event_queue;

typedef struct viewer {
    GLFWwindow *window;
    feedback out;
    editor edit;
    window_layout layout;
    scene_renderer renderer;
    timings times;
    playback player;
    file_tasks files;
    event_queue events;
    mouse_state mouse;
    panel side;
    annotation_layer annotations;

    bool show_status, show_timings, show_help, wants_screenshot;

    // For the key that switches the filter off and on. The document's strings may not last that
    // long.
    filter_settings last_filter;
    char last_kernel[PATH_MAX];
} viewer;

// For the 3D view, as the document has it.
static inline draw_request viewer_request(const viewer *self)
{
    const layout_pane frame = first_frame(&self->layout);
    return (draw_request){.doc = self->edit.doc,
                          .eye = &self->edit.eye,
                          .view = &self->edit.doc->settings.view,
                          .width = frame.width,
                          .height = frame.height,
                          .revision = self->edit.revision};
}

#endif
