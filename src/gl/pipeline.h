// The state behind an opr_gl handle, and the stages of a frame:
//
//   depth/choose.c  which depth mode can run here
//   depth/routes.c  depth, from the framebuffer into the exchange: the buffers shared with CUDA
//   depth/layers.c  the host's translucent layers and shadow map, the same way
//   draw.c          the march, with the exchange mapped by one of the links in interop/
//   composite.c     pixels, from the exchange over the frame
//   offscreen.c     the same, with the host's textures in the place of its frame
//   filter.c        the finished frame, through a convolution
#ifndef OPR_GL_PIPELINE_H
#define OPR_GL_PIPELINE_H

#include "gl/guard.h"
#include "gl/interop/interop.h"
#include "gl/owner.h"
#include "gl/surface.h"
#include "gl/timers.h"

#include <opalray/gl.h>

enum { OPR_DEPTH_MODES = OPR_DEPTH_MODE_OFF + 1 };

// The first three have a twin, one higher, for multisampled framebuffers.
typedef enum opr_program {
    OPR_PROGRAM_DEPTH_COMPUTE = 0,
    OPR_PROGRAM_DEPTH_DRAW = 2,
    OPR_PROGRAM_COMPOSITE = 4,
    OPR_PROGRAM_SURFACE_DEPTH = 6,
    OPR_PROGRAM_FROM_BUFFER =
        3, // added to those two and the twin: the same, reading a buffer texture
    OPR_PROGRAM_LAYER = OPR_PROGRAM_SURFACE_DEPTH + OPR_PROGRAM_FROM_BUFFER + 1,
    OPR_PROGRAMS,
} opr_program;

// Whether a mode works on the present kind of framebuffer.
typedef struct opr_verdict {
    bool known;
    opr_error result;
} opr_verdict;

// The host's layers, or those of its shadow map, and where they go in the exchange.
typedef struct opr_stack {
    const opr_gl_layer *layers;
    int count, width, height;
    bool has_colors, has_floats;
    size_t offset; // of the depths, beyond the exchange's own; the colours follow
    opr_texture depth_as_color;
} opr_stack;

enum { OPR_STACK_LAYERS, OPR_STACK_SHADOWS, OPR_STACKS };

struct opr_gl {
    opr_context context;
    opr_renderer *renderer;
    opr_log log;
    opr_owner owner;
    opr_gl *for_light; // a second set of buffers and verdicts, around the same renderer; or NULL
    GLuint programs[OPR_PROGRAMS];
    opr_timers timers;

    opr_links links;
    opr_error interop; // a failure here sends everything through the host link for good
    opr_verdict verdicts[OPR_DEPTH_MODES];
    int setbacks; // counts the failures that have changed which modes work
    bool noted_no_depth, noted_rims;

    // The call in progress.
    opr_guard guard;
    opr_surface surface;
    opr_rectangle footprint; // beyond it, the depth that is handed over may be stale
    opr_gl_draw_params params;
    bool is_linear;
    bool is_offscreen;     // the surface is of the host's textures, and is replaced, not blended
    bool surface_is_color; // then the volume's depth goes to a colour texture, not a depth one

    opr_gl_stats last; // what the last draw used
    opr_exchange exchange;
    opr_texture depth_copy, depth_samples, depth_as_color, picture, surface_depth;
    GLuint offscreen[2]; // framebuffers: for the picture, and for the volume's depth
    GLuint plain_sampler;

    opr_stack stacks[OPR_STACKS];
    size_t layer_bytes; // the most that frames of this size have needed
    GLuint layer_framebuffer;

    opr_texture frame_copy; // for filtering
    opr_registered_image frame_image;
    void *frame_pixels; // before and after, where it is filtered in client memory
};

typedef struct opr_depth_route {
    const char *name;
    opr_status (*capture)(opr_gl *gl, opr_error *err);
    const char *(*obstacle)(const opr_gl *gl); // why it cannot run, or NULL; may itself be NULL
    opr_depth_encoding encoding;
    bool sees_samples, reads_directly;
} opr_depth_route;

extern const opr_depth_route opr_depth_routes[OPR_DEPTH_MODES];

// Brackets every use of the stages, and guards the host's state. opr_pipeline_leave() passes
// `status` on.
opr_status opr_pipeline_enter(opr_gl *gl, opr_error *err);
opr_status opr_pipeline_leave(opr_gl *gl, opr_status status, opr_error *err);

// Looks at the bound framebuffer, and forgets what is known of the modes if it is of a new kind.
opr_status opr_pipeline_inspect(opr_gl *gl, opr_error *err);

// For unit 0, while it has a texture of the host's, whose own settings may compare depths or want
// mipmaps.
void opr_bind_plain_sampler(opr_gl *gl);

// Copies a call's parameters into the handle, with their defaults.
opr_status opr_take_params(opr_gl *gl, const opr_gl_draw_params *params, opr_error *err);

// Draws into whatever is bound.
opr_status opr_draw_bound(opr_gl *gl, const opr_scene *scene, opr_error *err);

// Resolves `auto` and fallbacks to a mode that is known to work.
opr_status opr_choose_mode(opr_gl *gl, opr_depth_mode wanted, opr_depth_mode *mode, opr_error *err);
opr_status opr_check_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err);

double opr_decode_depth(uint32_t word, opr_depth_encoding encoding);

// Sends everything through the host from now on, and says why, once.
void opr_abandon_interop(opr_gl *gl, const opr_error *why);

// Maps the exchange for a mode, after capturing depth if `capture`. On success the caller unmaps
// it. A link that fails here counts as a setback.
opr_status opr_hand_over(opr_gl *gl, opr_depth_mode mode, bool capture, opr_error *err);

// Binds for reading a framebuffer with one depth a pixel, and says where the viewport lies in it.
opr_status opr_bind_plain_depth(opr_gl *gl, int *x, int *y, opr_error *err);

// Checks the textures of the call in progress, and makes room for them in the next exchange.
opr_status opr_layers_plan(opr_gl *gl, opr_error *err);
opr_status opr_layers_capture(opr_gl *gl, opr_error *err);
// With the exchange mapped.
void opr_layers_describe(const opr_gl *gl, opr_target *target);

opr_status opr_composite(opr_gl *gl, opr_error *err);

// Draws the texture on unit 0 over the surface's viewport, texel for pixel.
opr_status opr_draw_texture(opr_gl *gl, const opr_surface *surface, opr_error *err);

// All but its texture.
void opr_filter_release(opr_gl *gl);

#endif
