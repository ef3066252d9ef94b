// The three slices, and the cursor that they pass through.
#ifndef APP_VIEWER_SLICES_H
#define APP_VIEWER_SLICES_H

#include "app/display.h"
#include "app/drawing.h"
#include "app/viewer/panes.h"
#include "app/viewer/survey.h"

typedef struct slices {
    int enlarged; // an axis, plus 1; 0 for none

    struct slice_texture {
        GLuint name;
        picture pixels;
        camera eye; // these two are what it shows
        unsigned revision;
    } textures[MAX_PANES];
} slices;

void slices_release(slices *self);

// Of the volumes, or without any of the meshes.
bounds slices_bounds(const viewer *self);
void slices_cursor(const viewer *self, double out[3]);
// With `reveal`, magnified slices move their centre there too.
void slices_set_cursor(viewer *self, const double point[3], bool reveal);
void slices_step(viewer *self, int axis, double steps);
void slices_pan(viewer *self, const pane *slice, const double pixels[2]);
void slices_zoom(viewer *self, double factor);

// The values that a volume without a ramp shows as black and as white.
void slices_greys(viewer *self, int volume, double range[2]);

// A click here enlarges the slice, or puts it back.
ui_rect slice_title(const pane *slice);
void slice_paint(viewer *self, const pane *slice);
// Brings up to date the textures that slice_paint() has named.
void slices_refresh(viewer *self);

#endif
