// What the mouse can take hold of, in the picture and on the slices: the crop box's faces, a clip
// plane, a mesh, and the marks' points.
#ifndef VIEWER_TOOLS_HANDLES_H
#define VIEWER_TOOLS_HANDLES_H

#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

typedef enum handle_kind {
    HANDLE_NONE,
    HANDLE_CROP, // these four slide along their axis
    HANDLE_PLANE_SLIDE,
    HANDLE_MESH_SLIDE,
    HANDLE_MESH_AXIS,
    HANDLE_PLANE_TILT, // these two turn about it
    HANDLE_MESH_RING,
    HANDLE_MESH, // and these follow the pointer
    HANDLE_AIM,
    HANDLE_MARK,
} handle_kind;

typedef struct handle {
    handle_kind kind;
    mark_kind mark;
    int index; // of a face, an axis or an end; it counts on through the marks of one kind
    double at[3], axis[3], pivot[3];
} handle;

// Handles show only beside the panel, whose tab says which.

// The one under a pixel, or one of no kind.
handle handles_find(editor *self, const window_layout *layout, const pane *over,
                    const double pixel[2]);
// `grip` is the one that is held or hovered. Returns whether there was anything to paint.
bool handles_paint(editor *self, const window_layout *layout, const pane *over, const handle *grip);

#endif
