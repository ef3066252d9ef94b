// Filtering a finished frame.
//
// A framebuffer's attachments can be replaced between two calls with no sign of it, and CUDA would
// go on using the old ones. So only an opr_gl_image, whose life the host controls, is registered
// itself. Anything else is copied to a registered texture of ours and drawn back.
#include "gl/pipeline.h"

#include <stdlib.h>

struct opr_gl_image {
    opr_gl *gl;
    opr_owner owner;
    GLuint framebuffer;
    opr_registered_image cuda; // without a resource if it has to take the copy
};

static bool has_interop(const opr_gl *gl)
{
    return gl->links.image && gl->interop.status == OPR_OK;
}

// Returns whether the call has been dealt with, well or badly. If not, the host link must do it.
static bool settled(opr_gl *gl, opr_status status, const opr_error *why, opr_error *err)
{
    if (status == OPR_ERR_DEVICE)
        opr_abandon_interop(gl, why);
    else if (status != OPR_OK)
        opr_fail(err, status, "%s", why->message);
    return status != OPR_ERR_DEVICE;
}

void opr_filter_release(opr_gl *gl)
{
    opr_interop_unregister(&gl->frame_image);
    free(gl->frame_pixels);
    gl->frame_pixels = NULL;
}

static opr_status copy_frame(opr_gl *gl, const opr_surface *s, opr_error *err)
{
    if (s->color_buffer == GL_NONE)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the first draw buffer is GL_NONE; select the one that holds the frame");
    const bool deep = s->is_deep;
    const GLenum format = deep ? GL_RGBA32F : GL_RGBA8;
    if (!opr_texture_is(&gl->frame_copy, format, s->width, s->height, 0)) {
        opr_filter_release(gl);
        gl->frame_image =
            (opr_registered_image){.width = s->width,
                                   .height = s->height,
                                   .format = deep ? OPR_PIXEL_RGBA32F : OPR_PIXEL_RGBA8};
    }
    OPR_TRY(opr_texture_prepare(&gl->frame_copy, format, s->width, s->height, 0, err));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, s->framebuffer);
    const GLenum hosts = (GLenum)opr_get_integer(GL_READ_BUFFER);
    glReadBuffer(s->color_buffer);
    opr_surface_blit(s, opr_whole_viewport(s), &gl->frame_copy, GL_COLOR_BUFFER_BIT);
    glReadBuffer(hosts);
    return opr_gl_check("copy the frame", err);
}

static opr_status filter_through_host(opr_gl *gl, const opr_filter *filter, opr_error *err)
{
    const opr_registered_image *shape = &gl->frame_image;
    const bool deep = shape->format == OPR_PIXEL_RGBA32F;
    const GLenum type = deep ? GL_FLOAT : GL_UNSIGNED_BYTE;
    const size_t bytes = (size_t)shape->width * (size_t)shape->height * (deep ? 16 : 4);
    if (!gl->frame_pixels)
        gl->frame_pixels = malloc(2 * bytes);
    if (!gl->frame_pixels)
        return opr_fail_memory(err, 2 * bytes, "filtering");
    char *after = (char *)gl->frame_pixels + bytes;
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, type, gl->frame_pixels);
    OPR_TRY(opr_filter_apply(gl->renderer, filter, gl->frame_pixels,
                             opr_target(.width = shape->width, .height = shape->height,
                                        .pixel_format = shape->format, .pixels = after,
                                        .top_row_first = opr_top_row_first(&gl->context)),
                             err));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, shape->width, shape->height, GL_RGBA, type, after);
    return OPR_OK;
}

// Leaves the filtered picture in `frame_copy`, bound to unit 0.
static opr_status filter_copy_of(opr_gl *gl, const opr_surface *s, const opr_filter *filter,
                                 opr_error *err)
{
    OPR_TRY(copy_frame(gl, s, err));
    if (has_interop(gl)) {
        opr_error why;
        opr_status status = OPR_OK;
        if (!gl->frame_image.resource)
            status =
                opr_interop_register(&gl->frame_image, GL_TEXTURE_2D, gl->frame_copy.name, &why);
        if (status == OPR_OK)
            status = opr_interop_filter(&gl->frame_image, gl->renderer, filter,
                                        opr_top_row_first(&gl->context), &why);
        if (settled(gl, status, &why, err))
            return status;
    }
    return filter_through_host(gl, filter, err);
}

static opr_status filter_frame(opr_gl *gl, const opr_filter *filter, opr_error *err)
{
    opr_surface s;
    OPR_TRY(opr_surface_inspect(&gl->context, &s, err));
    if (opr_surface_pixels(&s) == 0)
        return OPR_OK;
    OPR_TRY(filter_copy_of(gl, &s, filter, err));
    opr_guard_use_host_target(&gl->guard);
    return opr_draw_texture(gl, &s, err);
}

opr_status opr_gl_filter(opr_gl *gl, const opr_filter *filter, opr_error *err)
{
    if (!gl || !filter)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_gl_filter: the handle or the filter is NULL");
    OPR_TRY(opr_pipeline_enter(gl, err));
    return opr_pipeline_leave(gl, filter_frame(gl, filter, err), err);
}

static opr_status filter_image(opr_gl_image *image, const opr_filter *filter, opr_error *err)
{
    opr_gl *gl = image->gl;
    if (image->cuda.resource && has_interop(gl)) {
        opr_error why;
        const opr_status status = opr_interop_filter(&image->cuda, gl->renderer, filter,
                                                     opr_top_row_first(&gl->context), &why);
        if (settled(gl, status, &why, err))
            return status;
    }
    opr_surface s = {.framebuffer = image->framebuffer,
                     .width = image->cuda.width,
                     .height = image->cuda.height};
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, image->framebuffer);
    opr_surface_find_color(&s);
    OPR_TRY(filter_copy_of(gl, &s, filter, err));
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, image->framebuffer);
    opr_guard_use_viewport(&gl->guard, s.width, s.height);
    return opr_draw_texture(gl, &s, err);
}

opr_status opr_gl_image_filter(opr_gl_image *image, const opr_filter *filter, opr_error *err)
{
    if (!image || !filter)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_gl_image_filter: the image or the filter is NULL");
    OPR_TRY(opr_pipeline_enter(image->gl, err));
    return opr_pipeline_leave(image->gl, filter_image(image, filter, err), err);
}

// Attaches the object to the bound framebuffer, and returns its internal format.
static GLint attach(GLenum target, GLuint name, opr_registered_image *shape)
{
    GLint format = 0;
    if (target == GL_TEXTURE_2D) {
        glBindTexture(target, name);
        glGetTexLevelParameteriv(target, 0, GL_TEXTURE_WIDTH, &shape->width);
        glGetTexLevelParameteriv(target, 0, GL_TEXTURE_HEIGHT, &shape->height);
        glGetTexLevelParameteriv(target, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
        glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, name, 0);
    } else {
        const GLuint hosts = (GLuint)opr_get_integer(GL_RENDERBUFFER_BINDING);
        glBindRenderbuffer(target, name);
        glGetRenderbufferParameteriv(target, GL_RENDERBUFFER_WIDTH, &shape->width);
        glGetRenderbufferParameteriv(target, GL_RENDERBUFFER_HEIGHT, &shape->height);
        glGetRenderbufferParameteriv(target, GL_RENDERBUFFER_INTERNAL_FORMAT, &format);
        glBindRenderbuffer(target, hosts);
        glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, name);
    }
    return format;
}

static opr_status adopt(opr_gl_image *image, GLenum target, GLuint name, opr_error *err)
{
    const bool exists = target == GL_TEXTURE_2D
                            ? glIsTexture(name)
                            : target == GL_RENDERBUFFER && glIsRenderbuffer(name);
    glGenFramebuffers(1, &image->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, image->framebuffer);
    const GLint format = exists ? attach(target, name, &image->cuda) : 0;
    if (opr_gl_check("", NULL) != OPR_OK ||
        glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "object %u is not a GL_TEXTURE_2D or GL_RENDERBUFFER with colour storage, "
                        "or not of the target given",
                        name);
    image->cuda.format = format == GL_RGBA32F ? OPR_PIXEL_RGBA32F : OPR_PIXEL_RGBA8;
    // If this fails, the copy still works.
    if (has_interop(image->gl) && (format == GL_RGBA8 || format == GL_RGBA32F) &&
        opr_get_integer(GL_SAMPLES) == 0)
        opr_interop_register(&image->cuda, target, name, NULL);
    return OPR_OK;
}

opr_status opr_gl_image_create(opr_gl *gl, unsigned target, unsigned name, opr_gl_image **out,
                               opr_error *err)
{
    if (!gl || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_gl_image_create: the handle or `out` is NULL");
    *out = calloc(1, sizeof **out);
    if (!*out)
        return opr_fail_memory(err, sizeof **out, "an image");
    (*out)->gl = gl;
    (*out)->owner = gl->owner;
    opr_status status = opr_pipeline_enter(gl, err);
    if (status == OPR_OK)
        status = opr_pipeline_leave(gl, adopt(*out, target, name, err), err);
    if (status != OPR_OK)
        opr_gl_image_destroy(out);
    return status;
}

void opr_gl_image_destroy(opr_gl_image **image)
{
    if (!image || !*image)
        return;
    if (!opr_owner_is_inherited(&(*image)->owner))
        opr_interop_unregister(&(*image)->cuda);
    if (opr_owner_check(&(*image)->owner, NULL) == OPR_OK)
        glDeleteFramebuffers(1, &(*image)->framebuffer);
    free(*image);
    *image = NULL;
}
