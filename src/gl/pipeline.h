// The state behind an opr_gl handle, and the stages of a frame:
//
//   choose.c     which depth mode can run here
//   depth.c      depth, from the framebuffer into the exchange
//   draw.c       the march, with the exchange mapped
//   composite.c  pixels, from the exchange over the frame
#ifndef OPR_GL_PIPELINE_H
#define OPR_GL_PIPELINE_H

#include "gl/exchange.h"
#include "gl/guard.h"
#include "gl/surface.h"
#include "gl/texture.h"
#include "gl/timers.h"

#include <opalray/gl.h>

enum { OPR_DEPTH_MODES = OPR_DEPTH_MODE_OFF + 1 };

// Whether a mode works on the present kind of framebuffer.
typedef struct opr_verdict {
    bool known;
    opr_error result;
} opr_verdict;

struct opr_gl {
    opr_context context;
    opr_renderer *renderer;
    opr_log log;
    GLuint vertex_array; // empty: the quad's corners come from gl_VertexID
    opr_timers timers;

    const opr_link *direct_link, *host_link;
    opr_error interop; // a failure here sends everything through the host link for good
    opr_exchange exchange;

    opr_guard guard;
    opr_surface surface;
    opr_verdict verdicts[OPR_DEPTH_MODES];
    opr_depth_mode mode; // of the last draw
    bool noted_no_depth;

    opr_texture depth_copy, depth_as_color, picture;
    GLuint depth_program, composite_program;
};

typedef struct opr_depth_route {
    const char *name;
    opr_depth_encoding encoding;
    const char *(*obstacle)(const opr_gl *gl); // why it cannot run, or NULL; may itself be NULL
    opr_status (*capture)(opr_gl *gl, opr_error *err);
} opr_depth_route;

extern const opr_depth_route opr_depth_routes[OPR_DEPTH_MODES];

// Brackets every use of the stages: guards the host's state and inspects its framebuffer.
// Call opr_pipeline_leave(), which passes `status` on, even if entering fails.
opr_status opr_pipeline_enter(opr_gl *gl, opr_error *err);
opr_status opr_pipeline_leave(opr_gl *gl, opr_status status, opr_error *err);

// Resolves `auto` and fallbacks to a mode that is known to work.
opr_status opr_choose_mode(opr_gl *gl, opr_depth_mode wanted, opr_depth_mode *mode, opr_error *err);
opr_status opr_check_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err);

// Sends everything through the host from now on, and says why, once.
void opr_abandon_interop(opr_gl *gl, const opr_error *why);

// Captures depth and maps the exchange. On success the caller unmaps it. A link that fails here
// is abandoned.
opr_status opr_hand_over(opr_gl *gl, opr_depth_mode mode, opr_error *err);

opr_status opr_composite(opr_gl *gl, int downscale, opr_error *err);

#endif
