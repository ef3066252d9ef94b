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
    case GL_R32UI:
        return (format_facts){GL_RED_INTEGER, GL_UNSIGNED_INT, GL_COLOR_ATTACHMENT0};
    default:
        return (format_facts){GL_RGBA, GL_UNSIGNED_BYTE, GL_COLOR_ATTACHMENT0};
    }
}

bool opr_texture_is(const opr_texture *texture, GLenum format, int width, int height, int samples)
{
    return texture->format == format && texture->width == width && texture->height == height &&
           texture->samples == samples;
}

void opr_texture_bind(const opr_texture *texture)
{
    glActiveTexture(GL_TEXTURE0 + (texture->samples ? OPR_MULTISAMPLE_UNIT : 0));
    glBindTexture(texture->samples ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D, texture->name);
    glActiveTexture(GL_TEXTURE0);
}

static void allocate(const opr_texture *t)
{
    if (t->samples) {
        glActiveTexture(GL_TEXTURE0 + OPR_MULTISAMPLE_UNIT);
        glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, t->samples, t->format, t->width,
                                t->height, GL_TRUE);
        glActiveTexture(GL_TEXTURE0);
        return;
    }
    const format_facts facts = facts_of(t->format);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)t->format, t->width, t->height, 0, facts.layout,
                 facts.type, NULL);
}

opr_status opr_texture_prepare(opr_texture *texture, GLenum format, int width, int height,
                               int samples, opr_error *err)
{
    if (opr_texture_is(texture, format, width, height, samples)) {
        opr_texture_bind(texture);
        return OPR_OK;
    }
    opr_texture_release(texture);
    *texture =
        (opr_texture){.format = format, .width = width, .height = height, .samples = samples};
    glGenTextures(1, &texture->name);
    opr_texture_bind(texture);
    allocate(texture);
    const opr_status status = opr_gl_check("allocate a texture of the viewport's size", err);
    if (status != OPR_OK)
        opr_texture_release(texture);
    return status;
}

void opr_texture_bind_framebuffer(opr_texture *texture, GLenum target)
{
    if (!texture->framebuffer) {
        const GLuint reading = (GLuint)opr_get_integer(GL_READ_FRAMEBUFFER_BINDING);
        const GLenum attachment = facts_of(texture->format).attachment;
        glGenFramebuffers(1, &texture->framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, texture->framebuffer);
        glFramebufferTexture(GL_FRAMEBUFFER, attachment, texture->name, 0);
        if (attachment != GL_COLOR_ATTACHMENT0) { // or, before OpenGL 4.1, it is incomplete
            glDrawBuffer(GL_NONE);
            glReadBuffer(GL_NONE);
        }
        glBindFramebuffer(GL_READ_FRAMEBUFFER, reading);
    }
    glBindFramebuffer(target, texture->framebuffer);
}

void opr_texture_release(opr_texture *texture)
{
    glDeleteFramebuffers(1, &texture->framebuffer);
    glDeleteTextures(1, &texture->name);
    *texture = (opr_texture){0};
}

opr_status opr_texture_inspect(GLuint name, const char *what, opr_host_texture *out, opr_error *err)
{
    *out = (opr_host_texture){0};
    if (glIsTexture(name)) {
        glBindTexture(GL_TEXTURE_2D, name);
        if (glGetError() == GL_NO_ERROR) {
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &out->width);
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &out->height);
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_SIZE, &out->red_bits);
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_DEPTH_SIZE, &out->depth_bits);
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_STENCIL_SIZE, &out->stencil_bits);
        }
    }
    if (!out->width || !out->height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s names %u, which is no GL_TEXTURE_2D with an image", what, name);
    return OPR_OK;
}

opr_status opr_texture_check_size(const opr_host_texture *texture, const char *what, int width,
                                  int height, opr_error *err)
{
    if (texture->width != width || texture->height != height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s has a texture of %dx%d; make it %dx%d", what,
                        texture->width, texture->height, width, height);
    return OPR_OK;
}
