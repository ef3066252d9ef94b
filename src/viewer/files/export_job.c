#include "viewer/files/export_job.h"

#include "base/common.h"
#include "document/framing.h"
#include "session/export.h"

static void count_frame(void *user, int done, int count)
{
    export_job *self = user;
    atomic_store(&self->done, done);
    atomic_store(&self->count, count);
}

static bool is_cancelled(void *user)
{
    return atomic_load(&((export_job *)user)->is_cancelled);
}

static opr_status run(void *user, opr_log log, opr_progress progress, opr_error *err)
{
    (void)progress;
    export_job *self = user;
    opr_session_params drawing = self->drawing;
    drawing.log = self->copy->context.log = log;
    GLFWwindow *before = glfwGetCurrentContext(); // the window's, if no thread could be started
    glfwMakeContextCurrent(self->context);
    session drawer;
    opr_status status = session_create(&drawer, &drawing, true, err);
    if (status == OPR_OK)
        status = session_export(&drawer, self->copy, &self->eye, self->output, &self->params, err);
    session_release(&drawer);
    glfwMakeContextCurrent(before);
    return status;
}

opr_export_params export_job_params(const export_job *self, bool is_movie)
{
    return *opr_export_params(.still = !is_movie, .first_frame = self->first_frame,
                              .frame_count = self->frame_count);
}

static opr_status prepare(export_job *self, editor *edit, const int window_size[2], opr_error *err)
{
    OPR_TRY(export_check_name(self->output, !self->params.still, err));
    editor_store_view(edit);
    OPR_TRY(document_copy(edit->doc, &self->copy, err));
    scene_settings *settings = &self->copy->settings;
    for (int i = 0; i < 2; i++)
        settings->size[i] = self->size[i] ? self->size[i] : window_size[i];
    if (self->transparent)
        memset(settings->view.background, 0, sizeof settings->view.background);
    // From the settings, so that the pixels are those that the saved scene gives.
    OPR_TRY(document_camera(self->copy, &self->eye, err));
    self->context = display_create_hidden_window();
    if (!self->context)
        return OPR_FAIL(err, OPR_ERR_DEVICE,
                        "%s: there is no second OpenGL context to draw it in; save the scene, and "
                        "run `opalray render` on it",
                        self->output);
    return OPR_OK;
}

void export_job_start(export_job *self, editor *edit, const int window_size[2], const char *path,
                      bool is_movie)
{
    if (self->running.busy) {
        feedback_tell(edit->out, INK_PLAIN, "An export is running; wait for it, or cancel it");
        return;
    }
    snprintf(self->output, sizeof self->output, "%s", path);
    self->params = export_job_params(self, is_movie);
    self->params.progress = count_frame;
    self->params.cancel = is_cancelled;
    self->params.user = self;
    count_frame(self, 0, 0);
    atomic_store(&self->is_cancelled, false);
    self->done_shown = -1;
    opr_error err;
    if (feedback_check(edit->out, prepare(self, edit, window_size, &err), &err))
        loader_start(&self->running, run, self);
    else
        document_destroy(&self->copy);
}

// Not by the loader's flag, which would report a file that was finished just in time as cancelled.
void export_job_cancel(export_job *self)
{
    atomic_store(&self->is_cancelled, true);
}

void export_job_advance(export_job *self, feedback *out, double wait_ms)
{
    if (!self->running.busy)
        return;
    const int done = atomic_load(&self->done);
    out->overlay_is_stale |= done != self->done_shown;
    self->done_shown = done;
    if (!loader_wait(&self->running, wait_ms))
        return;
    opr_error err;
    const opr_status status = loader_finish(&self->running, &out->terminal, &err);
    glfwDestroyWindow(self->context);
    document_destroy(&self->copy);
    if (status == OPR_ERR_CANCELLED)
        opr_fail(&err, status, "%s: the export was stopped, and wrote nothing", self->output);
    feedback_tell_saved(out, self->output, status, &err);
}
