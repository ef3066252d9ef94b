// The interactive window's state, shared by its parts:
//
//   launch.c    opening the window, and waiting for the scene
//   window.c    the loop, and when to draw what
//   input.c     GLFW's events, and who gets each
//   keys.c      what each key does, with keys_scene.c for those that change the scene
//   pointer.c   what the mouse does outside the panel
//   overlay.c   the on-screen display
//
// The others have headers of their own, and ../panel has the side panel.
#ifndef APP_VIEWER_VIEWER_H
#define APP_VIEWER_VIEWER_H

#include "app/snapshot.h"
#include "app/viewer/annotator.h"
#include "app/viewer/chooser.h"
#include "app/viewer/export_job.h"
#include "app/viewer/handles.h"
#include "app/viewer/history.h"
#include "app/viewer/opener.h"
#include "app/viewer/playback.h"
#include "app/viewer/recovery.h"
#include "app/viewer/saving.h"
#include "app/viewer/slices.h"
#include "app/viewer/text.h"
#include "app/viewer/timings.h"

#include <string.h>

enum { MAX_EVENTS = 1024 };

typedef struct key_press {
    int key;
    bool shift, control;
} key_press;

// What the left button does, away from any handle.
typedef enum tool { TOOL_ORBIT, TOOL_CONTRAST, TOOL_RULER } tool;

// The panel's tab also decides which handles show.
typedef enum tab { TAB_LOOK, TAB_CUT, TAB_MESH, TAB_VIEW, TAB_EXPORT, TAB_SPEED, TAB_COUNT } tab;

typedef enum drag {
    DRAG_NONE,
    DRAG_ORBIT,
    DRAG_PAN,
    DRAG_ZOOM,
    DRAG_ROLL,
    DRAG_HANDLE,
    DRAG_CONTRAST,
    DRAG_CURSOR,
} drag;

typedef struct mouse_state {
    drag dragging;
    bool has_moved; // so this is no click
    double at[2];
    pane over;   // where the drag began
    handle grip; // held or hovered
    ui_event last_click;
} mouse_state;

// Frames a second, over an unbroken run of frames.
typedef struct frame_rate {
    double since_ms, last_ms;
    int frames;
    double per_second;
} frame_rate;

struct viewer {
    GLFWwindow *window;
    settings now; // as edited, except for what `shown` and `eye` hold
    scene *shown;
    camera eye, home;
    stage set;
    text_painter text;
    annotator notes;

    int width, height; // in pixels
    float scale;       // the monitor's
    bool show_panel, show_overlay, show_help, spinning;
    tool left_tool;
    tab open_tab;
    int channel, mesh, plane; // chosen in the panel; channels count across the volumes
    bool own_cuts;            // it edits those of that channel's volume, and not the scene's
    bool has_ruler_start;
    double ruler_start[3];

    // Callbacks also run in the middle of a frame, so they only add to this.
    ui_event events[MAX_EVENTS];
    int event_count;
    mouse_state mouse;

    opener files;
    chooser dialog;
    saving save;
    recovery rescue;
    history edits;
    playback player;
    survey surveys[OPR_MAX_INSTANCES];
    slices sections;
    export_job job;
    timings times;

    canvas sides; // the panel and the slices, as last drawn
    bool has_sides;
    unsigned sides_revision;
    bool panel_moves; // it changes with every frame, or reaches over the picture

    unsigned revision;    // grows with each edit
    bool changed;         // the picture is out of date
    bool overlay_changed; // only what is drawn over it is
    bool wants_screenshot;
    bool is_closing;
    bool has_failed; // to write something that the command line asked for

    opr_gl_stats stats;
    int downscale, coarseness; // of the frame on screen
    frame_rate rate;
    char message[TEXT_LINE_BYTES];
    ink message_ink;
    double message_until_ms;
};

// Runs until the user closes the window.
opr_status show_in_window(GLFWwindow *window, const settings *given, scene *shown,
                          const camera *eye, opr_error *err);

// Starts afresh, after volumes have come or gone.
void viewer_begin_scene(viewer *self);

void input_attach(viewer *self);
// Acts on the events that have arrived.
void input_apply(viewer *self);
// Whether any of them should not wait for a slow frame.
bool input_is_urgent(const viewer *self);

void pointer_apply(viewer *self, const ui_event *event);

void keys_press(viewer *self, key_press press);
void keys_describe(text_panel *panel);

typedef void key_action(viewer *self, key_press press);
key_action keys_restyle, keys_step_look, keys_cut, keys_step_solo, keys_fade_meshes,
    keys_step_frame;

// Shows a line for a few seconds. A warning goes to stderr too.
void overlay_tell(viewer *self, ink color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void overlay_tell_saved(viewer *self, const char *path, opr_status status, const opr_error *err);
// Shows a failure, and returns whether there was none.
bool overlay_check(viewer *self, opr_status status, const opr_error *err);
void overlay_draw(viewer *self);
void overlay_describe_load(text_panel *panel, const char *path, int percent);

// The depth mode in use, as the title and the overlay name it.
void overlay_name_mode(const viewer *self, char *name, size_t size);

// A dialog or a question has all the input.
static inline bool viewer_is_modal(const viewer *self)
{
    return self->dialog.wanted || self->save.asking;
}

// Its volumes, or else its first mesh.
static inline const char *viewer_name(const viewer *self)
{
    const scene *shown = self->shown;
    return shown->volume_count ? shown->name : shown->meshes->name;
}

// Says that the scene or its settings have changed.
static inline void viewer_edited(viewer *self)
{
    self->revision++;
    self->changed = true;
}

// The same, where the picture under the annotations stays as it is.
static inline void viewer_noted(viewer *self)
{
    self->revision++;
    self->overlay_changed = true;
}

static inline void viewer_toggle_tool(viewer *self, tool wanted)
{
    self->left_tool = self->left_tool == wanted ? TOOL_ORBIT : wanted;
    self->has_ruler_start = false;
}

// A scene's size is in the desktop's units, as --size is.
static inline snapshot viewer_snapshot(const viewer *self)
{
    return (snapshot){&self->now,
                      self->shown,
                      &self->eye,
                      {(int)lroundf((float)self->width / self->scale),
                       (int)lroundf((float)self->height / self->scale)}};
}

static inline shot viewer_shot(const viewer *self)
{
    return (shot){.shown = self->shown,
                  .eye = &self->eye,
                  .view = &self->now.view,
                  .width = self->width,
                  .height = self->height};
}

#endif
