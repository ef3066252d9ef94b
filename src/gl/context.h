// OpenGL itself, and what the current context can do.
//
// The library links libOpenGL, whose entry points serve GLX and EGL alike. It therefore has no
// loader to initialize, and none to clash with the host's.
#ifndef OPR_GL_CONTEXT_H
#define OPR_GL_CONTEXT_H

#include "base/common.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

// Multisampled textures use this unit, and all others unit 0.
enum { OPR_MULTISAMPLE_UNIT = 1 };

typedef struct opr_context {
    int version; // 33 for OpenGL 3.3
    bool compatibility;
    bool software;
    bool copy_depth_to_color, clip_control, memory_import, pack_invert, direct_access;
    int draw_buffers, max_texture_size, max_buffer_texels;
    char renderer[128];
} opr_context;

opr_status opr_context_inspect(opr_context *context, opr_error *err);

static inline bool opr_has_compute(const opr_context *context)
{
    return context->version >= 43;
}

static inline GLint opr_get_integer(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static inline bool opr_top_row_first(const opr_context *context)
{
    return context->clip_control && opr_get_integer(GL_CLIP_ORIGIN) == GL_UPPER_LEFT;
}

// Clears OpenGL's errors and reports the first. `action` completes "OpenGL could not ...".
opr_status opr_gl_check(const char *action, opr_error *err);

#endif
