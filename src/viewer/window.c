// The window's loop. It draws only when something has changed, and sleeps otherwise.
#include "viewer/window.h"

#include "base/common.h"
#include "document/output.h"
#include "document/paths.h"
#include "document/save.h"
#include "session/composition.h"
#include "viewer/frames.h"
#include "viewer/input.h"
#include "viewer/panel/widget_list.h"

static const double loading_poll_ms = 30;
static const double track_drags_every_ms = 1000;
static const double spin_radians_per_ms = 0.0006;
enum { LEAST_WIDTH_FOR_PANEL = 800 };

typedef struct window_loop {
    viewer self;
    pacing pace;
    window_params params;
    double polled_ms;   // when a resting frame last looked for input
    double spun_ms;     // when the spin last advanced
    double tracked_ms;  // when edits were last looked for
    bool may_be_edited; // since then
    unsigned revision;  // the editor's, at that time
} window_loop;

static bool has_work(const viewer *self)
{
    return self->out.picture_is_stale || files_have_work(&self->files) ||
           playback_due_ms(&self->player) <= opr_now_ms();
}

static bool input_arrived(void *user)
{
    window_loop *loop = user;
    const viewer *self = &loop->self;
    if (opr_now_ms() - loop->polled_ms > 10) {
        loop->polled_ms = opr_now_ms();
        glfwPollEvents();
    }
    return has_work(self) || input_is_urgent(self) || glfwWindowShouldClose(self->window) ||
           loop->params.is_interrupted(NULL);
}

// The frame is drawn again off screen: what a window holds where it is covered is undefined.
static opr_status read_scene(viewer *self, picture *out, opr_error *err)
{
    draw_request frame = viewer_request(self);
    canvas target = {0};
    OPR_TRY(picture_create(out, frame.width, frame.height, err));
    OPR_TRY(canvas_resize(&target, frame.width, frame.height, GL_DEPTH24_STENCIL8, 0, err));
    frame.framebuffer = target.framebuffer;
    frame.count_samples = true;
    const opr_status status = scene_renderer_draw(&self->renderer, &frame, err);
    if (status == OPR_OK)
        glReadPixels(0, 0, out->width, out->height, GL_RGBA, GL_UNSIGNED_BYTE, out->pixels);
    canvas_release(&target);
    return status;
}

static opr_status write_screenshot(viewer *self, const char *path, opr_error *err)
{
    const document *doc = self->edit.doc;
    picture scene = {0}, whole = {0};
    int size[2];
    picture_size(&self->layout, size);
    opr_status status = picture_create(&whole, size[0], size[1], err);
    if (status == OPR_OK && first_frame(&self->layout).axis == PANE_3D)
        status = read_scene(self, &scene, err);
    if (status == OPR_OK)
        status = compose_picture(doc, &self->edit.eye, &scene, &whole, err);
    if (status == OPR_OK)
        status = output_write_picture(path, doc, whole.width, whole.height, whole.pixels, err);
    picture_release(&scene);
    picture_release(&whole);
    return status;
}

static void save_screenshot(viewer *self, const char *named)
{
    char name[64];
    next_free_name("png", name, sizeof name);
    const char *path = named ? named : name;
    opr_error err;
    feedback_tell_saved(&self->out, path, write_screenshot(self, path, &err), &err);
    self->wants_screenshot = false;
}

static void wait_for_work(const viewer *self, const pacing *pace)
{
    double wake_ms = *self->out.message ? self->out.message_until_ms : INFINITY;
    if (!pace->at_rest && !self->wants_screenshot)
        wake_ms = fmin(wake_ms, frames_rest_due_ms(pace));
    if (self->out.overlay_due_ms > 0)
        wake_ms = fmin(wake_ms, self->out.overlay_due_ms);
    wake_ms = fmin(wake_ms, playback_due_ms(&self->player));
    wake_ms = fmin(wake_ms, slices_due_ms(&self->side.sections, &self->layout));
    if (files_are_opening(&self->files) || self->files.job.running.busy)
        wake_ms = fmin(wake_ms, opr_now_ms() + loading_poll_ms);
    if (has_work(self) || self->edit.spinning || self->out.overlay_is_stale ||
        ((self->events.count || glfwWindowShouldClose(self->window)) && !self->wants_screenshot))
        wake_ms = 0;
    const double seconds = (wake_ms - opr_now_ms()) / 1000;
    const bool is_hidden = glfwGetWindowAttrib(self->window, GLFW_ICONIFIED) ||
                           !self->layout.width || !self->layout.height;
    if (isinf(seconds) || (is_hidden && !glfwWindowShouldClose(self->window)))
        glfwWaitEvents();
    else if (seconds > 0)
        glfwWaitEventsTimeout(seconds);
    else
        glfwPollEvents();
}

static opr_status draw_what_is_due(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    const double now_ms = opr_now_ms();
    if (*self->out.message && now_ms >= self->out.message_until_ms) {
        *self->out.message = '\0';
        self->out.overlay_is_stale = true;
    }
    if (self->out.overlay_due_ms > 0 && now_ms >= self->out.overlay_due_ms) {
        self->out.overlay_due_ms = 0;
        self->out.overlay_is_stale = true;
    }
    if (self->edit.spinning) {
        const double elapsed_ms = fmin(now_ms - loop->spun_ms, 100);
        camera_spin(&self->edit.eye, spin_radians_per_ms * elapsed_ms);
        loop->spun_ms = now_ms;
        self->out.picture_is_stale = true;
    }
    if (self->out.picture_is_stale || frames_are_misfit(self, pace) ||
        (self->out.overlay_is_stale && !pace->is_kept && !pace->at_rest))
        OPR_TRY(frames_draw_moving(self, pace, err));
    else if (!pace->at_rest && now_ms >= frames_rest_due_ms(pace) && !self->wants_screenshot &&
             !self->out.overlay_is_stale)
        OPR_TRY(frames_refine(self, pace, input_arrived, loop, err));
    // A screenshot waits for the files and the time point that were asked for before it.
    if (self->wants_screenshot && !files_are_opening(&self->files) && !self->player.seeking)
        save_screenshot(self, loop->params.screenshot_path);
    self->out.overlay_is_stale |= now_ms >= slices_due_ms(&self->side.sections, &self->layout);
    if (self->out.overlay_is_stale && !self->out.picture_is_stale)
        frames_show_kept(self, pace);
    return OPR_OK;
}

static void measure_window(viewer *self)
{
    glfwGetFramebufferSize(self->window, &self->layout.width, &self->layout.height);
    glfwGetWindowContentScale(self->window, &self->layout.scale, NULL);
    self->layout.scale = (float)clamp(self->layout.scale, 0.5, 8);
    if (self->layout.width && self->layout.height) {
        self->edit.size[0] = (int)fmaxf(roundf((float)self->layout.width / self->layout.scale), 1);
        self->edit.size[1] = (int)fmaxf(roundf((float)self->layout.height / self->layout.scale), 1);
    }
}

// Any input may have been an edit. During a drag, looking now and then is enough.
static void track_edits(window_loop *loop)
{
    viewer *self = &loop->self;
    loop->may_be_edited |= loop->revision != self->edit.revision;
    const bool is_dragging = self->mouse.dragging || ui_is_busy();
    if (!loop->may_be_edited ||
        (is_dragging && opr_now_ms() < loop->tracked_ms + track_drags_every_ms))
        return;
    saving_track(&self->files.save);
    loop->may_be_edited = false;
    loop->revision = self->edit.revision;
    loop->tracked_ms = opr_now_ms();
}

// The first frame's failure ends the program. A later one is shown, and the window stays.
static opr_status run_loop(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    for (;;) {
        measure_window(self);
        if (files_advance(&self->files))
            playback_stop(&self->player);
        if (!self->mouse.dragging && !ui_is_busy())
            editor_record(&self->edit);
        loop->may_be_edited |= self->events.count > 0;
        input_apply(self);
        if (self->files.save.is_closing || loop->params.is_interrupted(NULL))
            return OPR_OK;
        track_edits(loop);
        playback_advance(&self->player, &self->edit);
        export_job_advance(&self->files.job, &self->out, 0);
        if (self->layout.width && self->layout.height && draw_what_is_due(loop, err) != OPR_OK) {
            if (!*pace->title)
                return err->status;
            feedback_tell(&self->out, INK_WARNING, "%s", err->message);
            self->edit.spinning = self->wants_screenshot = self->player.playing = false;
            self->times.mode = 0;
            pace->at_rest = true;
        }
        if (!self->events.count && !files_are_opening(&self->files) && !self->player.seeking)
            widget_list_write(self->mouse.at);
        if (!loop->params.is_interrupted(NULL))
            wait_for_work(self, pace);
    }
}

static opr_status write_stats(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    const double per_second = self->times.rate.per_second,
                 panel_ms = timings_panel_ms(&self->times);
    if ((!loop->pace.at_rest || loop->pace.bands > 1) &&
        first_frame(&self->layout).axis == PANE_3D && self->layout.width && self->layout.height)
        OPR_TRY(frames_draw_at_once(self, &loop->pace, err));
    json_t *stats = scene_renderer_stats(&self->renderer);
    json_object_set_new(stats, "frames_per_second", json_number(per_second));
    json_object_set_new(stats, "panel_ms", json_number(panel_ms));

    return output_write_stats(loop->params.stats_path, self->edit.doc, stats, err);
}

// A signal leaves nobody to ask, so the edits stay in the recovery copy and no scene is replaced.
static opr_status end_loop(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    if (!self->files.save.is_closing) {
        saving_track(&self->files.save);
        if (self->files.save.is_modified)
            recovery_keep(&self->files.rescue, self->edit.doc); // with the camera as it is now
        return OPR_OK;
    }

    if (loop->params.stats_path)
        OPR_TRY(write_stats(loop, err));
    if (self->files.save.on_closing)
        OPR_TRY(document_check_saving(self->edit.doc, self->edit.doc->file->path, err));
    return self->files.save.has_failed
               ? OPR_FAIL(err, OPR_ERR_IO, "the file that --save-tf names was not written")
               : OPR_OK;
}

static void finish_export(window_loop *loop)
{
    viewer *self = &loop->self;
    export_job *job = &self->files.job;
    if (job->running.busy && !loop->params.is_interrupted(NULL)) {
        glfwHideWindow(self->window);
        opr_note(&self->out.terminal, "finishing %s (Ctrl+C cancels)", job->output);
    }
    while (job->running.busy) {
        if (loop->params.is_interrupted(NULL))
            export_job_cancel(job);
        export_job_advance(job, &self->out, loading_poll_ms);
    }
}

static void release_viewer(viewer *self)
{
    files_release(&self->files);
    playback_stop(&self->player);
    history_clear(&self->edit.edits);
    panel_release(&self->side);
    ui_release();
    annotation_layer_release(&self->annotations);
    scene_renderer_release(&self->renderer);
}

// Gives each part the others that it works with.
static void connect_parts(viewer *self, document *doc, const window_params *params)
{
    self->out.terminal = params->drawing.log;
    self->edit.doc = doc;
    self->edit.out = &self->out;
    self->layout = (window_layout){.doc = doc, .eye = &self->edit.eye};
    self->mouse =
        (mouse_state){.edit = &self->edit, .layout = &self->layout, .renderer = &self->renderer};
    self->side = (panel){.edit = &self->edit,
                         .layout = &self->layout,
                         .files = &self->files,
                         .player = &self->player,
                         .renderer = &self->renderer,
                         .times = &self->times,
                         .grip = &self->mouse.grip,
                         .outline = &self->mouse.outline,
                         .show_timings = &self->show_timings};
    files_connect(&self->files, &self->edit, &self->layout);
    self->files.job.drawing = params->drawing;
    self->files.job.first_frame = params->first_frame;
    self->files.job.frame_count = params->frame_count;
    self->times.stats.struct_size = sizeof self->times.stats;
    doc->context.log = feedback_log(&self->out);
}

static opr_status begin_saving(viewer *self, const window_params *params, opr_error *err)
{
    const document *doc = self->edit.doc;
    if (params->scene_path)
        OPR_TRY(document_aim_at_file(doc, params->scene_path, err));
    saving_begin(&self->files.save);
    self->files.save.on_closing = params->scene_path;
    self->files.save.transfer_path = params->transfer_path;
    recovery_offer_next(&self->files.rescue, false);
    return OPR_OK;
}

static opr_status run_viewer(window_loop *loop, const camera *eye, opr_error *err)
{
    viewer *self = &loop->self;
    const document *doc = self->edit.doc;
    const opr_session_params *drawing = &loop->params.drawing;
    measure_window(self);
    editor_begin_scene(&self->edit, eye, doc->file->path != NULL);
    self->layout.show_panel = doc->settings.panel ? doc->settings.panel == TOGGLE_ON
                                                  : (float)self->layout.width >=
                                                        LEAST_WIDTH_FOR_PANEL * self->layout.scale;
    self->show_status = doc->settings.overlay != TOGGLE_OFF;
    loop->pace.ray_ms = 1e-3; // a slow first guess
    glfwSwapInterval(1);
    input_attach(self);
    OPR_TRY(scene_renderer_create(
        &self->renderer,
        opr_renderer_params(.backend = drawing->backend, .integrator = drawing->integrator,
                            .log = doc->context.log, .memory_budget = drawing->memory_budget),
        err));
    char line[sizeof err->message];
    describe_backend(opr_gl_renderer(self->renderer.gl), false, line, sizeof line);
    opr_note(&self->out.terminal, "%s", line);
    if (!ui_create(self->window))
        return OPR_FAIL(err, OPR_ERR_DEVICE, "Dear ImGui cannot load OpenGL; install libgl1");
    OPR_TRY(begin_saving(self, &loop->params, err));
    OPR_TRY(run_loop(loop, err));
    return end_loop(loop, err);
}

opr_status show_in_window(GLFWwindow *window, document *doc, const camera *eye,
                          const window_params *params, opr_error *err)
{
    static window_loop loop; // too large for the stack
    loop.params = *params;
    loop.self.window = window;
    connect_parts(&loop.self, doc, params);
    const opr_status status = run_viewer(&loop, eye, err);
    finish_export(&loop);
    frames_release(&loop.pace);
    release_viewer(&loop.self);
    return status;
}
