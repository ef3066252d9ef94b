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

opr_status opr_surface_find_color(const opr_surface *surface, GLenum *buffer, bool *deep,
                                  opr_error *err)
{
    *buffer = (GLenum)opr_get_integer(GL_DRAW_BUFFER0);
    if (*buffer == GL_NONE)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the first draw buffer is GL_NONE; select the one that holds the frame");
    if (*buffer == GL_FRONT_AND_BACK)
        *buffer = GL_BACK;
    const GLenum own = *buffer == GL_BACK    ? GL_BACK_LEFT
                       : *buffer == GL_FRONT ? GL_FRONT_LEFT
                                             : *buffer;
    const bool is_attachment = surface->framebuffer || own == GL_BACK_LEFT || own == GL_FRONT_LEFT;
    *deep = is_attachment && attachment_value(own, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE) > 8;
    return OPR_OK;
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
