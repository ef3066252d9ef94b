// Depth peeling: draws the meshes again and again, each time keeping the next surface back.
#ifndef SESSION_PEELER_H
#define SESSION_PEELER_H

#include "session/geometry.h"

#include <opalray/gl.h>

typedef struct peeler {
    opr_gl_layer layers[OPR_MAX_LAYERS];
    size_t count, made; // of the layers: those in use, and those with textures
    int width, height;
    bool reversed_z;
    size_t depth; // how many layers the translucent meshes had in the last frame
    GLuint framebuffer, queries[OPR_MAX_LAYERS];
} peeler;

// Starts a frame with no layers.
void peeler_begin(peeler *self, int width, int height, bool reversed_z);

// Adds up to `most` layers of the translucent meshes, or the nearest of the opaque ones. It changes
// the framebuffer binding, the viewport and the depth function.
opr_status peeler_add(peeler *self, const geometry *shapes, const geometry_pass *pass,
                      bool translucent, size_t most, opr_error *err);
void peeler_release(peeler *self);

#endif
