// Drawing from and into the host's textures. They are attached to framebuffers of the library's for
// the length of a call, so that every stage and every depth mode works as it does on a frame.
#include "gl/pipeline.h"

#include <stdlib.h>

enum { PICTURE, SURFACE };

static opr_status check_complete(const char *what, opr_error *err)
{
    if (opr_gl_check("", NULL) != OPR_OK ||
        glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "OpenGL cannot draw to the format of %s; use GL_RGBA8, GL_RGBA16F, GL_R32F or "
            "the like",
            what);
    return OPR_OK;
}

static opr_status attach_surface(opr_gl *gl, const opr_gl_textures *names,
                                 const opr_host_texture *color, opr_error *err)
{
    opr_host_texture surface;
    OPR_TRY(opr_texture_inspect(names->surface_depth, "`surface_depth`", &surface, err));
    OPR_TRY(opr_texture_check_size(&surface, "`surface_depth`", color->width, color->height, err));
    if (names->surface_depth == names->depth || names->surface_depth == names->color ||
        (!surface.depth_bits && surface.red_bits < 32))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`surface_depth` needs a texture of its own, of depth or GL_R32F");
    gl->surface_is_color = !surface.depth_bits;
    glBindFramebuffer(GL_FRAMEBUFFER, gl->offscreen[SURFACE]);
    glFramebufferTexture(GL_FRAMEBUFFER,
                         surface.depth_bits ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                         names->surface_depth, 0);
    glDrawBuffer(surface.depth_bits ? GL_NONE : GL_COLOR_ATTACHMENT0);
    glReadBuffer(GL_NONE);
    return check_complete("`surface_depth`", err);
}

static opr_status attach(opr_gl *gl, const opr_gl_textures *names, opr_error *err)
{
    opr_host_texture color, depth = {0};
    OPR_TRY(opr_texture_inspect(names->color, "`color`", &color, err));
    if (names->depth) {
        OPR_TRY(opr_texture_inspect(names->depth, "`depth`", &depth, err));
        OPR_TRY(opr_texture_check_size(&depth, "`depth`", color.width, color.height, err));
    }
    if (names->depth && !depth.depth_bits)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`depth` names a colour texture; pass the opaque pass's depth attachment");
    if (names->surface_depth)
        OPR_TRY(attach_surface(gl, names, &color, err));
    glBindFramebuffer(GL_FRAMEBUFFER, gl->offscreen[PICTURE]);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, names->color, 0);
    glFramebufferTexture(GL_FRAMEBUFFER,
                         depth.stencil_bits ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT,
                         names->depth, 0);
    opr_guard_use_viewport(&gl->guard, color.width, color.height);
    return check_complete("`color`", err);
}

// An attachment would keep a texture alive after the host has deleted it.
static void detach(const opr_gl *gl)
{
    for (int i = PICTURE; i <= SURFACE; i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, gl->offscreen[i]);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 0, 0);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, 0, 0);
    }
}

opr_status opr_gl_render(opr_gl *gl, const opr_scene *scene, const opr_gl_textures *textures,
                         const opr_gl_draw_params *params, opr_error *err)
{
    opr_gl_textures names;
    OPR_TRY(OPR_STRUCT_IN(opr_gl_textures, &names, textures, err));
    OPR_TRY(opr_take_params(gl, params, err));
    gl->is_offscreen = true;
    gl->params.write_depth = names.surface_depth != 0;
    gl->params.depth_mode = names.depth ? gl->params.depth_mode : OPR_DEPTH_MODE_OFF;
    OPR_TRY(opr_pipeline_enter(gl, err));
    if (!gl->offscreen[PICTURE])
        glGenFramebuffers(OPR_COUNT(gl->offscreen), gl->offscreen);
    opr_status status = attach(gl, &names, err);
    if (status == OPR_OK)
        status = opr_draw_bound(gl, scene, err);
    detach(gl);
    return opr_pipeline_leave(gl, status, err);
}

opr_status opr_gl_transmittance(opr_gl *gl, const opr_scene *scene, const opr_gl_textures *textures,
                                const opr_gl_draw_params *params, opr_error *err)
{
    opr_scene from_light;
    OPR_TRY(OPR_STRUCT_IN(opr_scene, &from_light, scene, err));
    from_light.display = OPR_DISPLAY_TRANSMITTANCE;
    if (!gl)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the opr_gl handle is NULL");
    OPR_TRY(opr_owner_check(&gl->owner, err));
    if (!gl->for_light) {
        gl->for_light = malloc(sizeof *gl);
        if (!gl->for_light)
            return opr_fail_memory(err, sizeof *gl, "a shadow");
        *gl->for_light = (opr_gl){.context = gl->context,
                                  .renderer = gl->renderer,
                                  .log = gl->log,
                                  .owner = gl->owner,
                                  .links = gl->links};
        opr_timers_create(&gl->for_light->timers, &gl->context);
    }
    gl->for_light->interop = gl->interop;
    const opr_status status = opr_gl_render(gl->for_light, &from_light, textures, params, err);
    gl->interop = gl->for_light->interop;
    return status;
}
