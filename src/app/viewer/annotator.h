// Puts the annotations on the window.
#ifndef APP_ANNOTATOR_H
#define APP_ANNOTATOR_H

#include "app/annotations.h"

typedef struct annotator {
    GLuint program, texture, vertex_array; // made when first needed
} annotator;

// Over the bound framebuffer, `shift` pixels to the right. Leaves the viewport at the frame's size.
opr_status annotator_draw(annotator *self, const shot *frame, int shift, opr_error *err);
void annotator_release(annotator *self);

#endif
