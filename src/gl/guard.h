// Saves the host's OpenGL state, sets a plain one, and puts the host's back afterwards.
//
// In between, the library may change what is listed in opr_guard and nothing else. Where OpenGL
// has one setting for each draw buffer or viewport, it may change only the first.
#ifndef OPR_GL_GUARD_H
#define OPR_GL_GUARD_H

#include "gl/context.h"

enum { OPR_GUARD_SLOTS = 40, OPR_MAX_DRAW_BUFFERS = 16 };

typedef struct opr_guard {
    const opr_context *context;

    GLint draw_framebuffer, read_framebuffer, program, vertex_array;
    GLint active_texture, textures[2], samplers[2]; // unit 0, and the multisample unit
    GLint buffer_texture;                           // of unit 0
    GLint buffers[OPR_GUARD_SLOTS];
    GLint64 storage_range[3]; // binding 0: name, start, size

    GLboolean switches[OPR_GUARD_SLOTS];
    GLint pixel_store[OPR_GUARD_SLOTS];
    GLfloat pixel_transfer[OPR_GUARD_SLOTS];

    GLboolean blend, scissor, depth_mask, color_masks[OPR_MAX_DRAW_BUFFERS][4];
    GLint blend_factors[4], blend_equations[2], polygon_mode[2], depth_function;
    GLfloat viewport[4];
    GLint front_face, stencil_masks[2]; // saved only if the host's stencil test is used
} opr_guard;

// Afterwards: texture unit 0 is active, no buffer is bound, pixel rows are packed, only the first
// draw buffer is written, and no test or blend is on.
void opr_guard_enter(opr_guard *guard, const opr_context *context);
void opr_guard_leave(const opr_guard *guard);

// Aims at a texture of the library's own: all of it, whatever the host's viewport and scissor.
void opr_guard_use_viewport(const opr_guard *guard, int width, int height);
// Aims at the host's framebuffer, viewport and scissor.
void opr_guard_use_host_target(const opr_guard *guard);
// Whether the host had one of the switches on that the guard sets.
bool opr_guard_host_has(const opr_guard *guard, GLenum name);
// Call the first at most once.
void opr_guard_use_host_stencil(opr_guard *guard);
void opr_guard_use_host_color_mask(const opr_guard *guard);
// Blends premultiplied colour over the first draw buffer.
void opr_guard_blend_over(const opr_guard *guard);

#endif
