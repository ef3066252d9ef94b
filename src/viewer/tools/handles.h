// What the mouse can take hold of, in the picture and on the slices: the crop box's faces, a clip
// plane, a mesh, and the rulers' ends.
#ifndef VIEWER_TOOLS_HANDLES_H
#define VIEWER_TOOLS_HANDLES_H

#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

typedef enum handle_kind {
    HANDLE_NONE,
    HANDLE_CROP, // these three slide along their axis
    HANDLE_PLANE_SLIDE,
    HANDLE_MESH_SLIDE,
    HANDLE_PLANE_TILT, // these two turn about it
    HANDLE_MESH_RING,
    HANDLE_MESH, // and these follow the pointer
    HANDLE_RULER,
} handle_kind;

typedef struct handle {
    handle_kind kind;
    int index; // of a face, an axis or an end
    double at[3], axis[3], pivot[3];
} handle;

enum { MAX_HANDLES = 16 + 2 * MAX_RULERS };

// Handles show only beside the panel, whose tab says which.

// The one under a pixel, or one of no kind.
handle handles_find(editor *self, const window_layout *layout, const pane *over,
                    const double pixel[2]);
// `grip` is the one that is held or hovered. Returns whether there was anything to paint.
bool handles_paint(editor *self, const window_layout *layout, const pane *over, const handle *grip);

#endif
