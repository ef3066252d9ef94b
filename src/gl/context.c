#include "gl/context.h"

#include <stdlib.h>

static bool has_extension(const char *name)
{
    const GLuint count = (GLuint)opr_get_integer(GL_NUM_EXTENSIONS);
    for (GLuint i = 0; i < count; i++)
        if (strcmp((const char *)glGetStringi(GL_EXTENSIONS, i), name) == 0)
            return true;
    return false;
}

opr_status opr_context_inspect(opr_context *context, opr_error *err)
{
    const char *version = (const char *)glGetString(GL_VERSION);
    if (!version)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "no OpenGL context is current on this thread; make one current first");
    char *rest = NULL;
    const long major = strtol(version, &rest, 10); // 0 for "OpenGL ES ..."
    const long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    *context = (opr_context){.version = (int)(major * 10 + minor)};
    if (context->version < 33)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the context is \"%s\"; create one with desktop OpenGL 3.3 or newer",
                        version);
    context->compatibility =
        opr_get_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    context->copy_depth_to_color = has_extension("GL_NV_copy_depth_to_color");
    context->clip_control = context->version >= 45 || has_extension("GL_ARB_clip_control");
    context->memory_import = has_extension("GL_EXT_memory_object_fd");
    context->pack_invert = has_extension("GL_MESA_pack_invert");
    context->direct_access =
        has_extension("GL_ARB_direct_state_access") && has_extension("GL_ARB_stencil_texturing");
    context->draw_buffers = opr_get_integer(GL_MAX_DRAW_BUFFERS);
    context->max_texture_size = opr_get_integer(GL_MAX_TEXTURE_SIZE);
    context->max_buffer_texels = opr_get_integer(GL_MAX_TEXTURE_BUFFER_SIZE);
    snprintf(context->renderer, sizeof context->renderer, "%s",
             (const char *)glGetString(GL_RENDERER));
    context->software = strstr(context->renderer, "llvmpipe") != NULL;
    return OPR_OK;
}

opr_status opr_gl_check(const char *action, opr_error *err)
{
    const GLenum first = glGetError();
    if (first == GL_NO_ERROR)
        return OPR_OK;
    // There is one flag for each kind of error; a lost context raises its own for ever.
    for (int i = 0; i < 8 && glGetError() != GL_NO_ERROR; i++) {
    }
    if (first == GL_OUT_OF_MEMORY)
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "OpenGL could not %s: out of memory; use a smaller picture", action);
    return OPR_FAIL(err, OPR_ERR_DEVICE, "OpenGL could not %s (error 0x%04x)", action, first);
}
