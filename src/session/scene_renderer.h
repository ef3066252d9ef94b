// Draws one frame of a document: the meshes with OpenGL, and then the volumes up to their depth.
// The window and exports both come here, so they give the same pixels.
#ifndef SESSION_SCENE_RENDERER_H
#define SESSION_SCENE_RENDERER_H

#include "document/json.h"
#include "session/canvas.h"
#include "session/request.h"
#include "session/shadow_map.h"
#include "session/slice_plane.h"

typedef struct scene_renderer {
    opr_gl *gl;
    opr_gl *through; // for what shows through the volumes; made when first needed
    uint64_t memory_budget;
    geometry shapes;
    slice_plane plane;
    peeler layers;
    shadow_map shadows;
    canvas offscreen;  // used when the options ask for what a default framebuffer may lack
    bool is_offscreen; // the last frame used that
    canvas resolved;   // its samples' means, on their way to a default framebuffer
    char warning[400]; // the driver's latest performance warning
    bool has_clip_control, has_debug_output;
} scene_renderer;

// Needs a current context.  Release it even on failure.
opr_status scene_renderer_create(scene_renderer *self, const opr_renderer_params *params,
                                 opr_error *err);
void scene_renderer_release(scene_renderer *self);

// Which back end runs, on what, and why. `with_ordinal` adds the number of a CUDA device.
void describe_backend(const opr_renderer *marcher, bool with_ordinal, char *line, size_t size);

// Puts back OpenGL's usual clip range, which reversed depth changes.
void scene_renderer_reset_clipping(const scene_renderer *self);

// Leaves the frame in the request's framebuffer, and that bound.
opr_status scene_renderer_draw(scene_renderer *self, const draw_request *request, opr_error *err);

// Applies the document's filter to the framebuffer that is bound, after an `unfiltered` draw.
opr_status scene_renderer_filter(scene_renderer *self, const draw_request *request, opr_error *err);

// Whether a depth mode works on the framebuffer that scene_renderer_draw() uses.
opr_status scene_renderer_check_mode(scene_renderer *self, opr_depth_mode mode, opr_error *err);

// "level 1", or "levels 0 to 2".
void describe_levels(const opr_render_stats *stats, char *text, size_t size);

// For the newest frame that is finished, or with `wait` the last.
opr_render_stats scene_renderer_march_stats(const scene_renderer *self, bool wait);

// What was used and how long each stage took, for the last frame.
json_t *scene_renderer_stats(scene_renderer *self);

#endif
