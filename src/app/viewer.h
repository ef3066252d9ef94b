// The interactive window's state, shared by its parts:
//
//   launch.c   opening the window, and waiting for the scene
//   window.c   the loop, and when to draw what
//   input.c    GLFW's callbacks
//   keys.c     what each key does, with keys_scene.c for those that change the scene
//   overlay.c  the on-screen display
#ifndef APP_VIEWER_H
#define APP_VIEWER_H

#include "app/loader.h"
#include "app/stage.h"
#include "app/text.h"

enum { MAX_PENDING = 64 };

typedef struct key_press {
    int key;
    bool shift;
} key_press;

typedef enum drag { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_ZOOM, DRAG_ROLL } drag;

// Frames a second, over an unbroken run of frames.
typedef struct frame_rate {
    double since_ms, last_ms;
    int frames;
    double per_second;
} frame_rate;

typedef struct viewer {
    GLFWwindow *window;
    const settings *given;
    scene *shown;
    stage set;
    text_painter text;

    camera eye, home;
    view_settings view;
    int width, height;    // in pixels
    int preset, colormap; // -1 for none
    bool show_overlay, show_help, spinning;

    // Callbacks also run in the middle of a frame, so they only move the camera and leave notes.
    drag dragging;
    double cursor[2];
    key_press keys[MAX_PENDING];
    int key_count;
    char *dropped[MAX_PENDING];
    bool joins[MAX_PENDING]; // it was dropped together with the file before it
    bool has_replaced;       // a volume of the present drop has taken the place of the old ones
    int drop_count;
    loader loading; // the first of `dropped`, if it is busy
    scene incoming; // what that reads
    int percent_shown;

    bool changed;         // the picture is out of date
    bool overlay_changed; // only what is drawn over it is
    bool wants_screenshot;

    opr_gl_stats stats;
    int downscale; // of the frame on screen
    frame_rate rate;
    char message[TEXT_LINE_BYTES];
    ink message_ink;
    double message_until_ms;
} viewer;

// Runs until the user closes the window.
opr_status show_in_window(GLFWwindow *window, const settings *given, scene *shown,
                          const camera *eye, opr_error *err);

void input_attach(viewer *self);
// Abandons the files that wait to be opened.
void input_release(viewer *self);
// Acts on the keys and files that have arrived.
void input_apply(viewer *self);

void keys_press(viewer *self, key_press press);
void keys_describe(text_panel *panel);

typedef void key_action(viewer *self, key_press press);
key_action keys_restyle, keys_step_look, keys_cut, keys_step_solo, keys_fade_meshes;

// Shows a line for a few seconds. A warning goes to stderr too.
void overlay_tell(viewer *self, ink color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void overlay_draw(viewer *self);
void overlay_describe_load(text_panel *panel, const char *path, int percent);

// The depth mode in use, as the title and the overlay name it.
void overlay_name_mode(const viewer *self, char *name, size_t size);

// Whether keys or files have arrived that can be acted on now.
static inline bool viewer_has_input(const viewer *self)
{
    if (self->loading.busy)
        return atomic_load(&self->loading.done) || (self->key_count && !self->wants_screenshot);
    return self->key_count || self->drop_count;
}

static inline shot viewer_shot(const viewer *self)
{
    return (shot){.shown = self->shown,
                  .eye = &self->eye,
                  .view = &self->view,
                  .width = self->width,
                  .height = self->height};
}

#endif
