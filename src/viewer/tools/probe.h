// What lies under a pixel of the window.
#ifndef VIEWER_TOOLS_PROBE_H
#define VIEWER_TOOLS_PROBE_H

#include "session/scene_renderer.h"
#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

// On a slice, its own point. In the picture, what shows there. False if there is nothing.
bool probe_point(editor *self, scene_renderer *renderer, const pane *over, const double pixel[2],
                 double point[3]);

#endif
