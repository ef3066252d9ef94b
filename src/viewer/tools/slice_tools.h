// Moving the cursor and the view of the slices, and choosing their greys.
#ifndef VIEWER_TOOLS_SLICE_TOOLS_H
#define VIEWER_TOOLS_SLICE_TOOLS_H

#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

// With `reveal`, magnified slices move their centre there too.
void slices_set_cursor(editor *self, const double point[3], bool reveal);
void slices_step(editor *self, int axis, double steps);
void slices_pan(editor *self, const pane *slice, const double pixels[2]);
void slices_zoom(editor *self, double factor);

// The values that a volume without a ramp shows as black and as white.
void slices_greys(editor *self, int volume, double range[2]);

#endif
