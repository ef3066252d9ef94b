// Puts the annotations on the window.
#ifndef VIEWER_ANNOTATION_LAYER_H
#define VIEWER_ANNOTATION_LAYER_H

#include "session/annotations.h"
#include "session/opengl.h"

typedef struct annotation_layer {
    GLuint program, texture, vertex_array; // made when first needed
} annotation_layer;

// Over the bound framebuffer, with the page's lower left at `corner`. It changes the viewport.
opr_status annotation_layer_draw(annotation_layer *self, page on, int corner[2], opr_error *err);
void annotation_layer_release(annotation_layer *self);

#endif
