// Draws a document's volumes without OpenGL. That serves wherever there is no geometry.
#ifndef SESSION_BARE_H
#define SESSION_BARE_H

#include "session/drawing.h"
#include "session/scene_renderer.h"

typedef struct bare_renderer {
    opr_renderer *own;     // NULL once OpenGL has started, whose renderer then serves
    opr_renderer *through; // for what shows through the volumes; made when first needed
    uint64_t memory_budget;
    picture spare;
} bare_renderer;

void bare_renderer_release(bare_renderer *self);

// What in a document takes OpenGL, such as "a mesh"; NULL if nothing does.
const char *opengl_needed_for(const document *doc);

// The volumes alone, into a target of the request's size.
opr_status bare_march(opr_renderer *marcher, const draw_request *request, const opr_target *target,
                      opr_error *err);

// What scene_renderer_draw() would give, but unfiltered. `depth` may be NULL, and has its top row
// first.
opr_status bare_draw(bare_renderer *self, opr_renderer *marcher, const draw_request *request,
                     const float *depth, const picture *out, opr_error *err);

#endif
