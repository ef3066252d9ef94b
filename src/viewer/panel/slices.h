// Paints the three slices.
#ifndef VIEWER_PANEL_SLICES_H
#define VIEWER_PANEL_SLICES_H

#include "session/drawing.h"
#include "session/opengl.h"
#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

typedef struct slices {
    struct slice_texture {
        GLuint name;
        picture pixels;
        camera eye; // these two are what it shows
        unsigned revision;
    } textures[MAX_PANES];
} slices;

void slices_release(slices *self);

void slice_paint(slices *self, const window_layout *layout, const pane *slice);
// Brings up to date the textures that slice_paint() has named.
void slices_refresh(slices *self, editor *edit, const window_layout *layout);

#endif
