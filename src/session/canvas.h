// A framebuffer object to draw into or keep a picture in.
#ifndef SESSION_CANVAS_H
#define SESSION_CANVAS_H

#include "session/opengl.h"

typedef struct canvas {
    GLuint framebuffer, renderbuffers[2];
    int width, height, samples;
    GLenum depth;
} canvas;

// Allocates only when something has changed. `depth` is an internal format, or 0.
opr_status canvas_resize(canvas *self, int width, int height, GLenum depth, int samples,
                         opr_error *err);
void canvas_release(canvas *self);

// Copies colour from the lower left of one framebuffer to a place in another, and leaves that
// bound.
void canvas_copy(GLuint from, GLuint to, int width, int height, int left, int bottom);

#endif
