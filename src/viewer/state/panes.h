// How the window is shared out. The picture always has the window's size, so it has the pixels that
// `render` gives. The panel and the slices cover its sides, and it is shifted to stay in the
// middle.
#ifndef VIEWER_STATE_PANES_H
#define VIEWER_STATE_PANES_H

#include "document/document.h"
#include "viewer/ui/ui.h"

typedef struct window_layout {
    int width, height; // in pixels
    float scale;       // the monitor's
    bool show_panel;
    int enlarged; // the axis of the slice that takes the picture's place, plus 1; 0 for none
    const document *doc;
    const camera *eye;
} window_layout;

enum { MAX_PANES = 4 }; // three slices, and the picture or one of them enlarged

typedef struct pane {
    camera eye;
    ui_rect frame, visible; // what the camera spans, and the part of that which shows
    int axis;               // that a slice lies across; -1 for the picture
    int slot;               // among the slices
} pane;

extern const ui_ink axis_inks[3];

// What the slices span: the volumes, or without any the meshes.
bounds slices_bounds(const document *doc);
// The point that they pass through.
void slices_cursor(const document *doc, double out[3]);

double panel_width(const window_layout *self);
// Between the panel and the slices.
ui_rect free_area(const window_layout *self);
int picture_shift(const window_layout *self);

int panes_list(const window_layout *self, pane out[MAX_PANES]);
bool panes_find(const window_layout *self, const double pixel[2], pane *out);

// A click here enlarges the slice, or puts it back.
ui_rect slice_title(const pane *slice);

// Pixels count from the window's top left. A point behind the eye has none.
bool pane_project(const pane *self, const double point[3], double pixel[2]);
void pane_ray(const pane *self, const double pixel[2], double origin[3], double direction[3]);
// Where that ray meets the plane through the camera's target.
void pane_point(const pane *self, const double pixel[2], double point[3]);
// The width of a pixel at a point's distance.
double pane_pixel_mm(const pane *self, const double point[3]);
void pane_paint_line(const pane *self, const double from[3], const double to[3], double ems,
                     ui_ink color);

#endif
