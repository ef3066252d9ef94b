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

static opr_renderer_params marcher_params(const opr_session_params *given)
{
    return *opr_renderer_params(.backend = given->backend, .integrator = given->integrator,
                                .log = given->log, .memory_budget = given->memory_budget);
}

static opr_status start_in_context(session *self, opr_error *err)
{
    const opr_renderer_params params = marcher_params(&self->params);
    self->has_context = true;
    OPR_TRY(scene_renderer_create(&self->renderer, &params, err));
    self->largest_tile = (int)fmin(self->largest_tile, largest_surface_side());
    return OPR_OK;
}

static void stop_opengl(session *self)
{
    if (self->has_context) {
        scene_renderer_release(&self->renderer);
        canvas_release(&self->target);
    }
    self->has_context = false;
    headless_close(&self->headless);
}

opr_status session_start_opengl(session *self, opr_error *err)
{
    opr_status status =
        headless_open(&self->headless, (headless_request){1, 1, self->params.gpu}, err);
    if (status == OPR_OK)
        status = start_in_context(self, err);
    if (status == OPR_OK)
        bare_renderer_release(&self->bare);
    else
        stop_opengl(self);
    return status;
}

opr_status session_create(session *self, const opr_session_params *params, bool in_current_context,
                          opr_error *err)
{
    *self = (session){.params = *params,
                      .largest_tile = params->tile ? params->tile : DEFAULT_TILE,
                      .bare.memory_budget = params->memory_budget};
    if (!params->defers_opengl)
        return (in_current_context ? start_in_context : session_start_opengl)(self, err);
    opr_renderer_params own = marcher_params(params);
    own.cuda_device = &params->gpu;
    return opr_renderer_create(&own, &self->bare.own, err);
}

void session_release(session *self)
{
    stop_opengl(self);
    bare_renderer_release(&self->bare);
    picture_release(&self->result);
}

opr_status session_resize_surface(session *self, int width, int height, opr_error *err)
{
    if (session_is_bare(self) || (width == self->width && height == self->height))
        return OPR_OK;
    self->width = self->height = 0;
    OPR_TRY(self->headless.context
                ? headless_resize(&self->headless, width, height, err)
                : canvas_resize(&self->target, width, height, GL_DEPTH24_STENCIL8, 0, err));
    self->width = width;
    self->height = height;
    return OPR_OK;
}
