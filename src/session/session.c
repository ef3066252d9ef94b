#include "session/session.h"

#include "base/common.h"

enum { DEFAULT_TILE = 8192 };

static int largest_surface_side(void)
{
    GLint viewport[2] = {0, 0}, texture = 0;
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture);
    return (int)fmin(fmin(viewport[0], viewport[1]), texture);
}

opr_status session_create(session *self, const opr_session_params *params, bool in_current_context,
                          opr_error *err)
{
    *self = (session){0};
    if (!in_current_context)
        OPR_TRY(headless_open(&self->headless, (headless_request){1, 1, params->gpu}, err));
    self->largest_tile =
        (int)fmin(params->tile ? params->tile : DEFAULT_TILE, largest_surface_side());
    return scene_renderer_create(
        &self->renderer,
        opr_renderer_params(.backend = params->backend, .integrator = params->integrator,
                            .log = params->log, .memory_budget = params->memory_budget),
        err);
}

void session_release(session *self)
{
    if (self->largest_tile) { // there is a context
        scene_renderer_release(&self->renderer);
        canvas_release(&self->target);
    }
    headless_close(&self->headless);
    picture_release(&self->result);
}

opr_status session_resize_surface(session *self, int width, int height, opr_error *err)
{
    if (width == self->width && height == self->height)
        return OPR_OK;
    self->width = self->height = 0;
    OPR_TRY(self->headless.context
                ? headless_resize(&self->headless, width, height, err)
                : canvas_resize(&self->target, width, height, GL_DEPTH24_STENCIL8, 0, err));
    self->width = width;
    self->height = height;
    return OPR_OK;
}
