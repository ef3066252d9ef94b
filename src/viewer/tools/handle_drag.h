// What dragging a handle does.
#ifndef VIEWER_TOOLS_HANDLE_DRAG_H
#define VIEWER_TOOLS_HANDLE_DRAG_H

#include "session/scene_renderer.h"
#include "viewer/tools/handles.h"

// The pointer has gone from one pixel to the other. The renderer finds where a point lands.
void handle_drag(editor *self, scene_renderer *renderer, const pane *over, handle *held,
                 const double from[2], const double to[2]);

#endif
