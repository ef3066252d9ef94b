#include "gl/texture.h"

// What glTexImage2D wants to be told about a format, although no pixels are passed.
typedef struct format_facts {
    GLenum layout, type, attachment;
} format_facts;

static format_facts facts_of(GLenum format)
{
    switch (format) {
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24:
    case GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F:
        return (format_facts){GL_DEPTH_COMPONENT, GL_FLOAT, GL_DEPTH_ATTACHMENT};
    case GL_DEPTH24_STENCIL8:
    case GL_DEPTH32F_STENCIL8:
        return (format_facts){GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, GL_DEPTH_STENCIL_ATTACHMENT};
    default:
        return (format_facts){GL_RGBA, GL_UNSIGNED_BYTE, GL_COLOR_ATTACHMENT0};
    }
}

opr_status opr_texture_prepare(opr_texture *texture, GLenum format, int width, int height,
                               opr_error *err)
{
    if (texture->format == format && texture->width == width && texture->height == height) {
        glBindTexture(GL_TEXTURE_2D, texture->name);
        return OPR_OK;
    }
    opr_texture_release(texture);
    const format_facts facts = facts_of(format);
    glGenTextures(1, &texture->name);
    glBindTexture(GL_TEXTURE_2D, texture->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, facts.layout, facts.type, NULL);
    OPR_TRY(opr_gl_check("allocate a texture", err));
    texture->format = format;
    texture->width = width;
    texture->height = height;
    return OPR_OK;
}

void opr_texture_bind_framebuffer(opr_texture *texture, GLenum target)
{
    const bool is_new = !texture->framebuffer;
    if (is_new)
        glGenFramebuffers(1, &texture->framebuffer);
    glBindFramebuffer(target, texture->framebuffer);
    if (is_new)
        glFramebufferTexture(target, facts_of(texture->format).attachment, texture->name, 0);
}

void opr_texture_release(opr_texture *texture)
{
    glDeleteFramebuffers(1, &texture->framebuffer);
    glDeleteTextures(1, &texture->name);
    *texture = (opr_texture){0};
}
