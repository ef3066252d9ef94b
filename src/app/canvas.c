#include "app/canvas.h"

void canvas_resize(canvas *self, int width, int height)
{
    if (width == self->width && height == self->height)
        return;
    canvas_release(self);
    *self = (canvas){.width = width, .height = height};
    glGenFramebuffers(1, &self->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glGenRenderbuffers(1, &self->color);
    glBindRenderbuffer(GL_RENDERBUFFER, self->color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, self->color);
}

void canvas_release(canvas *self)
{
    glDeleteFramebuffers(1, &self->framebuffer);
    glDeleteRenderbuffers(1, &self->color);
    *self = (canvas){0};
}

void canvas_copy(GLuint from, GLuint to, int width, int height)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, to);
}
