// Creating an opr_gl, and entering and leaving the host's context.
#include "gl/pipeline.h"

#include <stdlib.h>

static opr_status create_renderer(opr_gl *gl, opr_renderer_params params, opr_error *err)
{
    int ordinal = -1;
    opr_error why = {.message = "they are different GPUs"};
    if (params.backend != OPR_BACKEND_CPU && opr_interop_find_device(&ordinal, &why) != OPR_OK)
        ordinal = -1;
    if (ordinal >= 0 && !params.cuda_device)
        params.cuda_device = &ordinal;
    OPR_TRY(opr_renderer_create(&params, &gl->renderer, err));
    const opr_renderer_info *info = opr_renderer_describe(gl->renderer);
    if (info->backend != OPR_BACKEND_CUDA) {
        gl->links = (opr_links){.direct = &opr_link_mapped, .host = &opr_link_client};
        return OPR_OK;
    }
    gl->links = opr_cuda_links;
    if (info->cuda_device != ordinal) {
        opr_fail(&why, OPR_ERR_DEVICE,
                 "OpenGL on \"%s\" cannot share memory with CUDA on \"%s\" (%s); on a laptop with "
                 "two GPUs, set __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia",
                 gl->context.renderer, info->device, why.message);
        opr_abandon_interop(gl, &why);
    }
    return OPR_OK;
}

static void use_device(const opr_gl *gl)
{
    const int ordinal = opr_renderer_describe(gl->renderer)->cuda_device;
    if (ordinal >= 0)
        opr_interop_use_device(ordinal);
}

opr_status opr_gl_create(const opr_renderer_params *params, opr_gl **out, opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_gl_create: `out` is NULL");
    *out = NULL;
    opr_renderer_params p;
    opr_context context;
    OPR_TRY(OPR_STRUCT_IN(opr_renderer_params, &p, params ? params : opr_renderer_params(), err));
    OPR_TRY(opr_context_inspect(&context, err));
    opr_gl *gl = calloc(1, sizeof *gl);
    if (!gl)
        return opr_fail_memory(err, sizeof *gl, "a renderer");
    gl->context = context;
    gl->log = p.log;
    gl->last.depth_format = "none";
    const opr_status status = create_renderer(gl, p, err);
    if (status != OPR_OK) {
        free(gl);
        return status;
    }
    gl->owner = opr_owner_create();
    opr_timers_create(&gl->timers, &gl->context);
    *out = gl;
    return OPR_OK;
}

static void delete_objects(opr_gl *gl)
{
    opr_texture *const textures[] = {&gl->depth_samples,
                                     &gl->depth_copy,
                                     &gl->depth_as_color,
                                     &gl->picture,
                                     &gl->surface_depth,
                                     &gl->frame_copy,
                                     &gl->stacks[OPR_STACK_LAYERS].depth_as_color,
                                     &gl->stacks[OPR_STACK_SHADOWS].depth_as_color};
    for (size_t i = 0; i < OPR_COUNT(textures); i++)
        opr_texture_release(textures[i]);
    for (int i = 0; i < OPR_PROGRAMS; i++)
        glDeleteProgram(gl->programs[i]);
    glDeleteSamplers(1, &gl->plain_sampler);
    glDeleteFramebuffers(1, &gl->layer_framebuffer);
    glDeleteFramebuffers(OPR_COUNT(gl->offscreen), gl->offscreen);
    opr_timers_release(&gl->timers);
}

// After a fork, even CUDA's share of the buffers is the parent's.
static void release_buffers(opr_gl *gl, bool is_current)
{
    if (opr_owner_is_inherited(&gl->owner))
        return;
    use_device(gl);
    gl->exchange.is_orphan = !is_current;
    opr_exchange_release(&gl->exchange);
    opr_filter_release(gl);
    if (is_current)
        delete_objects(gl);
}

void opr_gl_destroy(opr_gl **gl)
{
    if (!gl || !*gl)
        return;
    opr_gl *self = *gl;
    const bool is_current = opr_owner_check(&self->owner, NULL) == OPR_OK;
    if (self->for_light)
        release_buffers(self->for_light, is_current);
    release_buffers(self, is_current);
    if (is_current)
        glDeleteVertexArrays(1, &self->owner.vertex_array);
    else
        opr_note(&self->log, "a handle was destroyed while its context was not current, so its "
                             "OpenGL objects stay until that context goes");
    opr_renderer_destroy(&self->renderer);
    free(self->for_light);
    free(self);
    *gl = NULL;
}

opr_renderer *opr_gl_renderer(opr_gl *gl)
{
    return gl ? gl->renderer : NULL;
}

opr_status opr_pipeline_enter(opr_gl *gl, opr_error *err)
{
    OPR_TRY(opr_owner_check(&gl->owner, err));
    // An error from before would be taken for one of ours.
    opr_error earlier;
    if (opr_gl_check("do something that the host asked before", &earlier) != OPR_OK)
        opr_note(&gl->log, "cleared a pending error: %s", earlier.message);
    use_device(gl);
    opr_guard_enter(&gl->guard, &gl->context);
    glBindVertexArray(gl->owner.vertex_array);
    return OPR_OK;
}

void opr_bind_plain_sampler(opr_gl *gl)
{
    if (!gl->plain_sampler) {
        glGenSamplers(1, &gl->plain_sampler);
        glSamplerParameteri(gl->plain_sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glSamplerParameteri(gl->plain_sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    glBindSampler(0, gl->plain_sampler);
}

opr_status opr_pipeline_inspect(opr_gl *gl, opr_error *err)
{
    opr_surface now;
    OPR_TRY(opr_surface_inspect(&gl->context, &now, err));
    const opr_surface *before = &gl->surface;
    if (!now.framebuffer != !before->framebuffer || now.depth != before->depth ||
        now.samples != before->samples || !now.depth_texture != !before->depth_texture)
        memset(gl->verdicts, 0, sizeof gl->verdicts);
    gl->surface = now;
    gl->footprint = opr_whole_viewport(&now);
    return OPR_OK;
}

opr_status opr_pipeline_leave(opr_gl *gl, opr_status status, opr_error *err)
{
    opr_guard_leave(&gl->guard);
    const opr_status last = opr_gl_check("draw", status == OPR_OK ? err : NULL);
    return status == OPR_OK ? last : status;
}
