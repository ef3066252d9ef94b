// What lies under a pixel, and what the volumes hold at a point.
#ifndef APP_VIEWER_PROBE_H
#define APP_VIEWER_PROBE_H

#include "app/viewer/panes.h"

// On a slice, its own point. In the picture, the surface that shows there, or the value that a
// projection shows. False if there is nothing.
bool probe_point(viewer *self, const pane *over, const double pixel[2], double point[3]);

// The value of the nearest voxel in each channel that shows, and its label.
void probe_describe(const scene *shown, const double point[3], char *text, size_t size);

#endif
