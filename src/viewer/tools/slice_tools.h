// Choosing the layout, and moving the cursor and the view of the slices.
#ifndef VIEWER_TOOLS_SLICE_TOOLS_H
#define VIEWER_TOOLS_SLICE_TOOLS_H

#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

// Takes these settings, unless the scene cannot have them.
void slices_set(editor *self, slice_settings wanted);
void slices_set_layout(editor *self, layout_kind wanted);
// Between the 3D view alone and the last layout of several panes.
void slices_toggle(editor *self);
// Between that slice alone and that layout.
void slices_enlarge(editor *self, int axis);

// With `reveal`, magnified slices move their centre there too.
void slices_set_cursor(editor *self, const double point[3], bool reveal);
// The same for a point that has been clicked. Where slices show, it becomes its voxel's centre.
void slices_click(editor *self, double point[3], bool reveal);
void slices_step(editor *self, const pane *slice, double steps);
void slices_pan(editor *self, const pane *slice, const double pixels[2]);
void slices_zoom(editor *self, double factor);

// Whether the chosen channel has a grey window on slices that show.
bool slices_window(editor *self, double range[2]);

#endif
