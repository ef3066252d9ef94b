// The mouse in the picture and on the slices.
#ifndef VIEWER_TOOLS_POINTER_H
#define VIEWER_TOOLS_POINTER_H

#include "session/scene_renderer.h"
#include "viewer/tools/handles.h"
#include "viewer/tools/lasso.h"

typedef enum drag {
    DRAG_NONE,
    DRAG_ORBIT,
    DRAG_PAN,
    DRAG_ZOOM,
    DRAG_ROLL,
    DRAG_HANDLE,
    DRAG_CONTRAST,
    DRAG_CURSOR,
    DRAG_LASSO,
} drag;

typedef struct mouse_state {
    editor *edit;
    window_layout *layout;
    scene_renderer *renderer; // for picking

    drag dragging;
    bool has_moved; // so this is no click
    double at[2];
    pane over;   // where the drag began
    handle grip; // held or hovered
    lasso outline;
    double scrolled; // what a touchpad has scrolled short of a whole slice
    ui_event last_click;
} mouse_state;

// `is_free` says that no widget or dialog has the pointer.
void pointer_apply(mouse_state *mouse, const ui_event *event, bool is_free);

#endif
