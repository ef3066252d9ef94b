// What exports are drawn with: a context, a surface of any size in it, and a scene renderer.
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "session/bare.h"
#include "session/headless.h"
#include "session/scene_renderer.h"

#include <opalray/session.h>

typedef struct opr_session {
    headless_context headless; // all zeros where the context is the caller's
    canvas target;             // then this is the surface
    int width, height;         // of the surface
    int largest_tile;
    bool has_context;
    scene_renderer renderer; // all zeros until OpenGL has started
    bare_renderer bare;
    opr_session_params params;
    const float *depth; // the caller's, for one picture

    picture result;      // the last that was drawn
    bool counts_samples; // and keeps compiling and uploading out of the times; set by the owner
    uint64_t samples;    // of the last picture
    uint64_t peak_bytes; // of voxels, since it was created
    int levels[2];       // the finest and the coarsest of a pyramid that it has last told of
} session;

// With `in_current_context` it draws there, off screen, and changes that context's state. Otherwise
// it leaves a context of its own current. Release it even on failure.
opr_status session_create(session *self, const opr_session_params *params, bool in_current_context,
                          opr_error *err);
// Its context must be current, here and for all else.
void session_release(session *self);

// For one that has deferred it. A failure changes nothing.
opr_status session_start_opengl(session *self, opr_error *err);

static inline opr_renderer *session_marcher(const session *self)
{
    return self->renderer.gl ? opr_gl_renderer(self->renderer.gl) : self->bare.own;
}

// Whether it draws the next picture without OpenGL.
static inline bool session_is_bare(const session *self)
{
    return !self->renderer.gl || self->depth;
}

opr_status session_resize_surface(session *self, int width, int height, opr_error *err);

#endif
