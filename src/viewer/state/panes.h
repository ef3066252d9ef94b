// How the window is shared out. Alone, the 3D view has the window's size, so it has the pixels that
// `render` gives; the panel covers one side, and it is shifted to stay in the middle. A layout with
// slices takes what the panel leaves.
#ifndef VIEWER_STATE_PANES_H
#define VIEWER_STATE_PANES_H

#include "document/slicing.h"
#include "viewer/ui/ui.h"

typedef struct window_layout {
    int width, height; // in pixels
    float scale;       // the monitor's
    bool show_panel;
    const document *doc;
    const camera *eye;
} window_layout;

typedef struct pane {
    camera eye;
    ui_rect frame, visible; // what the camera spans, and the part of that which shows
    int axis;               // that a slice lies across, or PANE_3D
} pane;

extern const ui_ink axis_inks[3];

double panel_width(const window_layout *self);
// What the panel leaves.
ui_rect free_area(const window_layout *self);
// Whether the window shows anything but the 3D view.
static inline bool picture_is_covered(const window_layout *self)
{
    return self->show_panel || layout_has_slices(self->doc->settings.slices.layout);
}

// That of a picture of what shows.
void picture_size(const window_layout *self, int size[2]);
// The height of a line of its annotations.
double picture_em(const window_layout *self);
// The first pane's frame, from the window's lower left.
layout_pane first_frame(const window_layout *self);

// The 3D view comes first, if there is one.
int panes_list(const window_layout *self, pane out[MAX_PANES]);
bool panes_find(const window_layout *self, const double pixel[2], pane *out);

// A click here enlarges the slice, or puts it back.
ui_rect slice_title(const window_layout *self, const pane *slice);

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
