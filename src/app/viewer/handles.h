// What the mouse can take hold of, in the picture and on the slices: the crop box's faces, a clip
// plane, a mesh, and the rulers' ends.
#ifndef APP_VIEWER_HANDLES_H
#define APP_VIEWER_HANDLES_H

#include "app/viewer/panes.h"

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

extern const ui_ink axis_inks[3];

// The one under a pixel, or one of no kind.
handle handles_find(viewer *self, const pane *over, const double pixel[2]);
// Returns whether there was anything to paint.
bool handles_paint(viewer *self, const pane *over);

// The pointer has gone from one pixel to the other.
void handle_drag(viewer *self, const pane *over, handle *held, const double from[2],
                 const double to[2]);

#endif
