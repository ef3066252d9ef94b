// Paints the slices, as the session draws them for an export.
#ifndef VIEWER_PANEL_SLICES_H
#define VIEWER_PANEL_SLICES_H

#include "session/opengl.h"
#include "session/slice_picture.h"
#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

typedef struct slices {
    struct slice_texture {
        GLuint name;
        picture bare, annotated;
        camera eye; // the rest is what they show
        unsigned revision;
        double em, cursor[3];

        // Of a streamed volume: what is still coarse, and when that last became less.
        slice_progress progress;
        double painted_ms, improved_ms;
    } textures[3];
} slices;

void slices_release(slices *self);

void slice_paint(slices *self, const window_layout *layout, const pane *slice);
// Brings up to date the textures that slice_paint() has named.
void slices_refresh(slices *self, editor *edit, const window_layout *layout);

// When one should be painted again, because its voxels are being read; or infinity.
double slices_due_ms(const slices *self, const window_layout *layout);

#endif
