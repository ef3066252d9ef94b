// The public functions of opalray/session.h.
#include "base/common.h"
#include "document/c_locale.h"
#include "document/framing.h"
#include "document/layout.h"
#include "session/export.h"
#include "session/handover.h"
#include "session/tiles.h"

#include <stdlib.h>

// What a call changes on its thread, and puts back.
typedef struct thread_state {
    locale_t locale;
    EGLenum api;
    EGLDisplay egl;
    EGLSurface draw, read;
    EGLContext context;
} thread_state;

static thread_state enter(void)
{
    const thread_state before = {c_locale_enter(),
                                 eglQueryAPI(),
                                 eglGetCurrentDisplay(),
                                 eglGetCurrentSurface(EGL_DRAW),
                                 eglGetCurrentSurface(EGL_READ),
                                 eglGetCurrentContext()};
    eglBindAPI(EGL_OPENGL_API);
    return before;
}

static opr_status make_current(const session *self, opr_error *err)
{
    const headless_context *own = &self->headless;
    if (!self->has_context)
        return OPR_OK;
    if (headless_is_inherited())
        return headless_refuse_inherited(err);
    if (!eglMakeCurrent(own->egl, own->surface, own->surface, own->context))
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "the session's context cannot be made current; use it from one thread at a "
                        "time, and from none that has a GLX context current");
    return OPR_OK;
}

static void leave(thread_state before)
{
    if (eglGetCurrentContext() && !headless_is_inherited())
        eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglBindAPI(before.api);
    if (before.context && !headless_is_inherited())
        eglMakeCurrent(before.egl, before.draw, before.read, before.context);
    c_locale_leave(before.locale);
}

opr_status opr_session_create(const opr_session_params *params, opr_session **out, opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_session_create: the argument out is NULL");
    *out = NULL;
    opr_session_params p;
    OPR_TRY(
        OPR_STRUCT_IN(opr_session_params, &p, params ? params : opr_session_params(.gpu = 0), err));
    if (p.gpu < 0 || p.gpu > 1 << 20 || (p.tile && p.tile < 128))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a session's gpu counts from 0, and its tile is at least 128");
    session *self = malloc(sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a session");
    const thread_state before = enter();
    const opr_status status = session_create(self, &p, false, err ? err : &(opr_error){0});
    if (status == OPR_OK) {
        *out = self;
    } else {
        session_release(self);
        free(self);
    }
    leave(before);
    return status;
}

void opr_session_destroy(opr_session **self)
{
    if (!self || !*self)
        return;
    const thread_state before = enter();
    // Deleting its objects with another context current would delete that one's.
    if (make_current(*self, NULL) == OPR_OK)
        session_release(*self);
    leave(before);
    free(*self);
    *self = NULL;
}

const opr_renderer_info *opr_session_describe(const opr_session *self)
{
    return self ? opr_renderer_describe(session_marcher(self)) : NULL;
}

static opr_status prepare(session *self, document *doc, camera *eye, opr_error *err)
{
    OPR_TRY(document_load_camera(doc, eye, err));
    const char *reason = opengl_needed_for(doc);
    if (self->has_context || !reason || layout_axis(doc->settings.slices.layout) != PANE_3D)
        return make_current(self, err);
    if (session_start_opengl(self, err) != OPR_OK)
        return OPR_FAIL(err, err->status, "%s needs OpenGL: %s", reason, err->message);
    return OPR_OK;
}

opr_status opr_session_draw(opr_session *self, opr_document *doc, const opr_picture **out,
                            opr_error *err)
{
    if (!self || !doc || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_session_draw: an argument is NULL");
    opr_error unread;
    err = err ? err : &unread;
    camera eye;
    const thread_state before = enter();
    opr_status status = prepare(self, doc, &eye, err);
    if (status == OPR_OK)
        status = draw_picture(self, doc, &eye, (cancellation){0}, err);
    leave(before);
    *out = status == OPR_OK ? &self->result : NULL;
    return status;
}

opr_status opr_session_draw_into(opr_session *self, opr_document *doc,
                                 const opr_draw_params *params, opr_error *err)
{
    if (!self || !doc)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_session_draw_into: an argument is NULL");
    opr_error unread;
    err = err ? err : &unread;
    opr_draw_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_draw_params, &p, params, err));
    camera eye;
    const thread_state before = enter();
    opr_status status = prepare(self, doc, &eye, err);
    if (status == OPR_OK)
        status = session_draw_into(self, doc, &eye, &p, err);
    leave(before);
    return status;
}

static opr_status check_and_export(session *self, document *doc, const char *path,
                                   const opr_export_params *params, opr_error *err)
{
    camera eye;
    OPR_TRY(export_check_name(path, export_is_movie(doc, params), err));
    if (leads_team(doc)) // before any work is done in vain
        OPR_TRY(export_check_files(doc, path, params, INT_MAX, NULL, err));
    OPR_TRY(prepare(self, doc, &eye, err));
    return session_export(self, doc, &eye, path, params, err);
}

opr_status opr_session_export(opr_session *self, opr_document *doc, const char *path,
                              const opr_export_params *params, opr_error *err)
{
    if (!self || !doc || !path)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_session_export: an argument is NULL");
    opr_export_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_export_params, &p,
                          params ? params : opr_export_params(.still = false), err));
    if (p.first_frame < 0 || p.first_frame > MAX_MOVIE_FRAMES || p.frame_count < 0 ||
        p.frame_count > MAX_MOVIE_FRAMES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "first_frame and frame_count must lie in 0..%d",
                        MAX_MOVIE_FRAMES);
    const thread_state before = enter();
    const opr_status status = check_and_export(self, doc, path, &p, err ? err : &(opr_error){0});
    leave(before);
    return status;
}
