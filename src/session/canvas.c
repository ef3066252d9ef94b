#include "session/canvas.h"

#include "base/common.h"

static void attach(const canvas *self, int which, GLenum attachment, GLenum format, int samples)
{
    const GLuint name = self->renderbuffers[which];
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, self->width, self->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
}

opr_status canvas_resize(canvas *self, int width, int height, GLenum depth, int samples,
                         opr_error *err)
{
    if (width == self->width && height == self->height && depth == self->depth &&
        samples == self->samples)
        return OPR_OK;
    GLint most = 0;
    glGetIntegerv(GL_MAX_SAMPLES, &most);
    if (samples > most)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "this driver has at most %d samples a pixel; lower `msaa`", most);
    canvas_release(self);
    *self = (canvas){.width = width, .height = height, .samples = samples, .depth = depth};
    glGenFramebuffers(1, &self->framebuffer);
    glGenRenderbuffers(2, self->renderbuffers);
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    attach(self, 0, GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
    const bool has_stencil = depth == GL_DEPTH24_STENCIL8 || depth == GL_DEPTH32F_STENCIL8;
    if (depth)
        attach(self, 1, has_stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT, depth,
               samples);
    if (glGetError() == GL_NO_ERROR &&
        glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        return OPR_OK;
    canvas_release(self);
    return OPR_FAIL(
        err, OPR_ERR_UNSUPPORTED,
        "the driver cannot make a %dx%d framebuffer of this kind; lower `size` or `msaa`", width,
        height);
}

void canvas_release(canvas *self)
{
    glDeleteFramebuffers(1, &self->framebuffer);
    glDeleteRenderbuffers(2, self->renderbuffers);
    *self = (canvas){0};
}

void canvas_copy(GLuint from, GLuint to, int width, int height, int left, int bottom)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, width, height, left, bottom, left + width, bottom + height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, to);
}
