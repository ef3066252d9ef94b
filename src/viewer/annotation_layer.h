// Puts the annotations on the window.
#ifndef VIEWER_ANNOTATION_LAYER_H
#define VIEWER_ANNOTATION_LAYER_H

#include "session/annotations.h"

typedef struct annotation_layer {
    GLuint program, texture, vertex_array; // made when first needed
} annotation_layer;

// Over the bound framebuffer, `shift` pixels to the right. Leaves the viewport at the frame's size.
opr_status annotation_layer_draw(annotation_layer *self, const draw_request *request, int shift,
                                 opr_error *err);
void annotation_layer_release(annotation_layer *self);

#endif
