// Draws one frame of a document: the meshes with OpenGL, and then the volumes up to their depth.
// The window and exports both come here, so they give the same pixels.
#ifndef SESSION_SCENE_RENDERER_H
#define SESSION_SCENE_RENDERER_H

#include "document/json.h"
#include "session/canvas.h"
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

typedef struct draw_request {
    const document *doc;
    const camera *eye;
    const view_settings *view; // the document's, or a variation of it
    GLuint framebuffer;        // to draw into, with depth and stencil; 0 for the default one
    int width, height;
    int downscale;
    int band[2]; // unless 0 and 0, volumes are drawn only from the first of these rows up to the
                 // second

    // For a tile of a larger picture: the whole one's size, and where this one's lower left lies.
    int whole[2], corner[2];
    int supersample;   // how many of these pixels a side make one of the picture's; 0 for 1
    unsigned revision; // changes whenever the document does; 0 if that is not known
    bool unfiltered;
    bool count_samples;
    bool preview;
    bool (*cancel)(void *user);
    void *cancel_user;
} draw_request;

// Needs a current context.  Release it even on failure.
opr_status scene_renderer_create(scene_renderer *self, const opr_renderer_params *params,
                                 opr_error *err);
void scene_renderer_release(scene_renderer *self);

// Which back end runs, on what, and why. `with_ordinal` adds the number of a CUDA device.
void scene_renderer_describe(const scene_renderer *self, bool with_ordinal, char *line,
                             size_t size);

// Puts back OpenGL's usual clip range, which reversed depth changes.
void scene_renderer_reset_clipping(const scene_renderer *self);

// Leaves the frame in the request's framebuffer, and that bound.
opr_status scene_renderer_draw(scene_renderer *self, const draw_request *request, opr_error *err);

// Applies the document's filter to the framebuffer that is bound, after an `unfiltered` draw.
opr_status scene_renderer_filter(scene_renderer *self, const draw_request *request, opr_error *err);

// Whether a depth mode works on the framebuffer that scene_renderer_draw() uses.
opr_status scene_renderer_check_mode(scene_renderer *self, opr_depth_mode mode, opr_error *err);

// The step that was asked for, or else a typical one.
static inline double view_step_voxels(const view_settings *view)
{
    return view->step_voxels > 0 ? view->step_voxels : 0.5;
}

// A step that was asked for is taken as it is. The diagnostics show a moving frame's work.
static inline int view_refinement(const view_settings *view)
{
    if (view->refinement)
        return view->refinement;
    return view->step_voxels > 0 || view->display != OPR_DISPLAY_PICTURE ? 1 : 4;
}

// Whether it has a memory budget or a streamed volume.
bool may_be_drawn_in_blocks(const document *doc);

// What the diagnostic displays span: millimetres or samples.
void diagnostic_range(const draw_request *request, double range[2]);

// For the newest frame that is finished, or with `wait` the last.
opr_render_stats scene_renderer_march_stats(const scene_renderer *self, bool wait);

// What was used and how long each stage took, for the last frame.
json_t *scene_renderer_stats(scene_renderer *self);

#endif
