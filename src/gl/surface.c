#include "gl/surface.h"

static const opr_depth_format formats[] = {
    {"none", 0, 0, false, false},
    {"d16", GL_DEPTH_COMPONENT16, 16, false, false},
    {"d24", GL_DEPTH_COMPONENT24, 24, false, false},
    {"d24s8", GL_DEPTH24_STENCIL8, 24, false, true},
    {"d32", GL_DEPTH_COMPONENT32, 32, false, false},
    {"d32f", GL_DEPTH_COMPONENT32F, 32, true, false},
    {"d32fs8", GL_DEPTH32F_STENCIL8, 32, true, true},
};

static GLint attachment_value(GLenum attachment, GLenum name)
{
    // Asking an absent attachment for anything but its type is an error.
    GLint value = GL_NONE;
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &value);
    if (value != GL_NONE)
        glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
    return value;
}

static const opr_depth_format *find_depth_format(bool is_default)
{
    const GLenum depth = is_default ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    const GLenum stencil = is_default ? GL_STENCIL : GL_STENCIL_ATTACHMENT;
    const int bits = attachment_value(depth, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    if (bits == 0)
        return &formats[0];
    const bool is_float =
        attachment_value(depth, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    const bool has_stencil = attachment_value(stencil, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    const opr_depth_format *found = NULL;
    for (const opr_depth_format *f = formats; f < formats + OPR_COUNT(formats); f++)
        if (f->bits == bits && f->is_float == is_float && (has_stencil || !f->has_stencil))
            found = f;
    return found;
}

static GLint texture_value(GLuint texture, GLenum name)
{
    GLint value = 0;
    glGetTextureParameteriv(texture, name, &value);
    return value;
}

// Asking a texture for its target needs direct state access, and on Mesa a core profile.
static GLuint find_depth_texture(const opr_context *context, const opr_surface *surface)
{
    const GLenum at = GL_DEPTH_ATTACHMENT;
    const bool is_mesa = context->pack_invert;
    if (!context->direct_access || (is_mesa && context->compatibility) || !surface->framebuffer ||
        attachment_value(at, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_TEXTURE ||
        attachment_value(at, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL) != 0)
        return 0;
    const GLuint name = (GLuint)attachment_value(at, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    const bool gives_depth =
        glIsTexture(name) && texture_value(name, GL_TEXTURE_TARGET) == GL_TEXTURE_2D &&
        texture_value(name, GL_TEXTURE_BASE_LEVEL) == 0 &&
        texture_value(name, GL_TEXTURE_SWIZZLE_R) == GL_RED &&
        texture_value(name, GL_DEPTH_STENCIL_TEXTURE_MODE) == GL_DEPTH_COMPONENT &&
        (!context->compatibility || texture_value(name, GL_DEPTH_TEXTURE_MODE) != GL_ALPHA);
    return gives_depth ? name : 0;
}

opr_status opr_surface_inspect(const opr_context *context, opr_surface *surface, opr_error *err)
{
    const GLenum status = glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
    const GLuint framebuffer = (GLuint)opr_get_integer(GL_DRAW_FRAMEBUFFER_BINDING);
    if (status == GL_FRAMEBUFFER_UNDEFINED)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the context has no surface and no framebuffer is bound; bind a "
                        "framebuffer object, or give the context a window or pbuffer");
    if (status != GL_FRAMEBUFFER_COMPLETE)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the draw framebuffer is incomplete (status 0x%04x); check its "
                        "attachments, and that the context is current",
                        status);
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    *surface = (opr_surface){
        .framebuffer = framebuffer,
        .x = viewport[0],
        .y = viewport[1],
        .width = viewport[2],
        .height = viewport[3],
        .samples = opr_get_integer(GL_SAMPLES),
        .depth = find_depth_format(framebuffer == 0),
        .clip_zero_to_one =
            context->clip_control && opr_get_integer(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE,
        .top_row_first = opr_top_row_first(context),
    };
    opr_surface_find_color(surface);
    surface->depth_texture = find_depth_texture(context, surface);
    glGetDoublev(GL_DEPTH_RANGE, surface->depth_range);
    if (surface->depth_range[0] == surface->depth_range[1])
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "glDepthRange is empty; set the one that the opaque pass used");
    if (!surface->depth)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the framebuffer's depth is not 16, 24 or 32 bits; use one of those");
    if (surface->width > context->max_texture_size || surface->height > context->max_texture_size)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the viewport is %dx%d, over this driver's limit of %d a side",
                        surface->width, surface->height, context->max_texture_size);
    return OPR_OK;
}

void opr_surface_find_color(opr_surface *surface)
{
    const GLenum named = (GLenum)opr_get_integer(GL_DRAW_BUFFER0);
    const GLenum buffer = surface->color_buffer = named == GL_FRONT_AND_BACK ? GL_BACK : named;
    const GLenum own = buffer == GL_BACK    ? GL_BACK_LEFT
                       : buffer == GL_FRONT ? GL_FRONT_LEFT
                                            : buffer;
    if (surface->framebuffer ? own == GL_NONE : own < GL_FRONT_LEFT || own > GL_BACK_RIGHT)
        return;
    surface->is_deep = attachment_value(own, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE) > 8;
    surface->is_float = attachment_value(own, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    surface->is_srgb = attachment_value(own, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
}

void opr_surface_blit(const opr_surface *surface, opr_rectangle part, opr_texture *to,
                      GLbitfield buffers)
{
    const int x = surface->x + part.x, y = surface->y + part.y;
    opr_texture_bind_framebuffer(to, GL_DRAW_FRAMEBUFFER);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, surface->framebuffer);
    glBlitFramebuffer(x, y, x + part.width, y + part.height, part.x, part.y, part.x + part.width,
                      part.y + part.height, buffers, GL_NEAREST);
}
