// The window's loop. It draws only when something has changed, and sleeps otherwise.
//
// A change gets a moving frame at once: the CPU marches it at whatever resolution keeps the frame
// rate up. Once things have been still for a moment a resting frame follows, at full resolution and
// with a refined step; new input cancels that. Frames are kept, to redraw the overlay and
// the panel on.
#include "viewer/window.h"

#include "base/common.h"
#include "document/output.h"
#include "document/paths.h"
#include "document/save.h"
#include "viewer/input.h"
#include "viewer/overlay.h"
#include "viewer/panel/widget_list.h"

static const double rest_after_ms = 150;
static const double moving_frame_ms = 48; // about 20 frames a second

static const double loading_poll_ms = 30;
static const double track_drags_every_ms = 1000;
static const double spin_radians_per_ms = 0.0006;
enum { MAX_DOWNSCALE = 24, LEAST_WIDTH_FOR_PANEL = 800 };

typedef struct pacing {
    canvas kept;
    bool is_kept;       // that holds the last frame
    bool at_rest;       // which is a resting one
    double moved_ms;    // when the last moving frame ended, or input cut a resting one short
    double polled_ms;   // when a resting frame last looked for input
    double spun_ms;     // when the spin last advanced
    double ray_ms;      // what marching one pixel costs
    double overhead_ms; // what the rest of a frame costs
    double tracked_ms;  // when edits were last looked for
    bool may_be_edited; // since then
    unsigned revision;  // the editor's, at that time
    char title[700];
} pacing;

typedef struct window_loop {
    viewer self;
    pacing pace;
    window_params params;
} window_loop;

// Rays that are far apart may as well take longer steps.
static int step_factor(int downscale)
{
    return downscale < 3 ? 1 : downscale < 5 ? 2 : 3;
}

// In rays at the full step.
static double work_at(const viewer *self, int downscale)
{
    return (double)self->layout.width * self->layout.height /
           (downscale * downscale * step_factor(downscale));
}

static int downscale_for_motion(const viewer *self, const pacing *pace)
{
    if (opr_renderer_describe(opr_gl_renderer(self->renderer.gl))->backend != OPR_BACKEND_CPU)
        return 1;

    // Where the rest of the frame is slow anyway, a coarser picture would gain little.
    const double budget_ms = fmax(moving_frame_ms - pace->overhead_ms, pace->overhead_ms / 2);
    int downscale = 1;
    while (downscale < MAX_DOWNSCALE && pace->ray_ms * work_at(self, downscale) > budget_ms)
        downscale++;
    return downscale;
}

static void learn_costs(const viewer *self, pacing *pace, double frame_ms)
{
    const opr_render_stats stats = scene_renderer_march_stats(&self->renderer, false);
    const double march_ms = stats.march_ms - stats.light_ms; // fewer rays would not shorten that
    pace->ray_ms += (march_ms / work_at(self, self->times.downscale) - pace->ray_ms) / 2;
    pace->overhead_ms += (fmin(frame_ms - march_ms, 3 * moving_frame_ms) - pace->overhead_ms) / 4;
}

static void count_frame(frame_rate *rate, double start_ms, double end_ms)
{
    if (start_ms - rate->last_ms > rest_after_ms)
        *rate = (frame_rate){.since_ms = start_ms, .per_second = 1000 / (end_ms - start_ms)};
    rate->frames++;
    rate->last_ms = end_ms;
    if (end_ms - rate->since_ms > 500) {
        rate->per_second = rate->frames * 1000 / (end_ms - rate->since_ms);
        rate->since_ms = end_ms;
        rate->frames = 0;
    }
}

static void update_title(const viewer *self, pacing *pace)
{
    char mode[64], name[256], title[sizeof pace->title];
    timings_name_mode(&self->times, self->edit.doc->settings.view.depth_mode, mode, sizeof mode);
    editor_name(&self->edit, name, sizeof name);
    const char *file = self->edit.doc->file->path;
    snprintf(title, sizeof title, "Opalray - %s%s%s%.255s%s - %s",
             self->files.save.is_modified ? "*" : "", name, file ? " (" : "",
             file ? last_component(file) : "", file ? ")" : "", mode);
    if (strcmp(title, pace->title) == 0)
        return;
    memcpy(pace->title, title, sizeof title);
    json_t *valid = json_text(title); // X11 ignores a title that is not UTF-8
    glfwSetWindowTitle(self->window, valid ? json_string_value(valid) : title);
    json_decref(valid);
}

static void present(viewer *self, pacing *pace)
{
    overlay_draw(self);
    glfwSwapBuffers(self->window);
    update_title(self, pace);
}

// Without panels a moving frame is cheaper to draw again than to keep.
static opr_status present_new(viewer *self, pacing *pace, bool is_moving, opr_error *err)
{
    self->times.coarseness = scene_renderer_march_stats(&self->renderer, false).coarseness;
    pace->is_kept = !is_moving || free_area(&self->layout).width < self->layout.width;
    if (pace->is_kept) {
        OPR_TRY(canvas_resize(&pace->kept, self->layout.width, self->layout.height, 0, 0, err));
        canvas_copy(0, pace->kept.framebuffer, self->layout.width, self->layout.height, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    if (picture_shift(&self->layout))
        canvas_copy(pace->kept.framebuffer, 0, self->layout.width, self->layout.height,
                    picture_shift(&self->layout));
    present(self, pace);
    return OPR_OK;
}

static opr_status draw_moving(viewer *self, pacing *pace, opr_error *err)
{
    const double start_ms = opr_now_ms();
    self->out.picture_is_stale = pace->at_rest = false;
    draw_request frame = viewer_request(self);
    frame.downscale = self->times.downscale = downscale_for_motion(self, pace);
    view_settings coarse = self->edit.doc->settings.view;
    coarse.refinement = 1;
    coarse.depth_mode = timings_mode(&self->times, &self->renderer, coarse.depth_mode);
    if (coarse.display == OPR_DISPLAY_PICTURE && frame.downscale > 1)
        coarse.step_voxels = fmin(view_step_voxels(&coarse) * step_factor(frame.downscale), 1024);
    frame.view = &coarse;
    frame.preview = true;
    const bool is_first = !*pace->title; // it compiles and uploads, so says nothing of speed
    OPR_TRY(scene_renderer_draw(&self->renderer, &frame, err));
    opr_gl_get_stats(self->renderer.gl, self->times.mode != 0, &self->times.stats, NULL);
    self->out.picture_is_stale |= self->times.mode != 0; // a comparison draws on
    if (!is_first || self->times.mode)
        timings_count_frame(&self->times, &self->renderer);
    OPR_TRY(present_new(self, pace, true, err));
    pace->moved_ms = opr_now_ms();
    if (!is_first && !self->times.mode) { // a comparison gives all modes the same work
        learn_costs(self, pace, pace->moved_ms - start_ms);
        count_frame(&self->times.rate, start_ms, pace->moved_ms);
    }
    return OPR_OK;
}

static bool has_work(const viewer *self)
{
    return self->out.picture_is_stale || files_have_work(&self->files) ||
           playback_due_ms(&self->player) <= opr_now_ms();
}

static bool input_arrived(void *user)
{
    window_loop *loop = user;
    const viewer *self = &loop->self;
    if (opr_now_ms() - loop->pace.polled_ms > 10) {
        loop->pace.polled_ms = opr_now_ms();
        glfwPollEvents();
    }
    return has_work(self) || input_is_urgent(self) || glfwWindowShouldClose(self->window) ||
           loop->params.is_interrupted(NULL);
}

// A CPU that will take a while over the resting frame first gives one that is only `sharp`: at full
// resolution, but with a moving frame's step.
static opr_status draw_resting(window_loop *loop, bool may_cancel, bool sharp, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    view_settings view = self->edit.doc->settings.view;
    view.refinement = sharp ? 1 : view.refinement;
    draw_request frame = viewer_request(self);
    frame.view = &view;
    frame.count_samples = !sharp;
    frame.cancel = may_cancel ? input_arrived : NULL;
    frame.cancel_user = loop;
    const opr_status status = scene_renderer_draw(&self->renderer, &frame, err);
    if (status == OPR_ERR_CANCELLED)
        pace->moved_ms = opr_now_ms();
    if (status != OPR_OK)
        return status == OPR_ERR_CANCELLED ? OPR_OK : status;
    pace->at_rest = !sharp;
    self->times.downscale = 1;
    // No frame follows at once, so waiting for this one's times stalls nothing.
    opr_gl_get_stats(self->renderer.gl, true, &self->times.stats, NULL);
    return present_new(self, pace, false, err);
}

// The frame is drawn again off screen: what a window holds where it is covered is undefined.
static opr_status write_screenshot(viewer *self, const char *path, opr_error *err)
{
    draw_request frame = viewer_request(self);
    canvas target = {0};
    picture kept = {0};
    OPR_TRY(canvas_resize(&target, frame.width, frame.height, GL_DEPTH24_STENCIL8, 0, err));
    frame.framebuffer = target.framebuffer;
    frame.count_samples = true;
    opr_status status = picture_create(&kept, frame.width, frame.height, err);
    if (status == OPR_OK)
        status = scene_renderer_draw(&self->renderer, &frame, err);
    if (status == OPR_OK) {
        glReadPixels(0, 0, kept.width, kept.height, GL_RGBA, GL_UNSIGNED_BYTE, kept.pixels);
        status = annotate_picture(&frame, &kept, err);
    }
    canvas_release(&target);
    if (status == OPR_OK)
        status =
            output_write_picture(path, self->edit.doc, kept.width, kept.height, kept.pixels, err);
    picture_release(&kept);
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
        wake_ms = fmin(wake_ms, pace->moved_ms + rest_after_ms);
    wake_ms = fmin(wake_ms, playback_due_ms(&self->player));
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
    if (self->edit.spinning) {
        const double elapsed_ms = fmin(now_ms - pace->spun_ms, 100);
        camera_spin(&self->edit.eye, spin_radians_per_ms * elapsed_ms);
        pace->spun_ms = now_ms;
        self->out.picture_is_stale = true;
    }
    if (self->out.picture_is_stale ||
        (self->out.overlay_is_stale && !pace->is_kept && !pace->at_rest))
        OPR_TRY(draw_moving(self, pace, err));
    else if (!pace->at_rest && now_ms >= pace->moved_ms + rest_after_ms &&
             !self->wants_screenshot && !self->out.overlay_is_stale)
        OPR_TRY(draw_resting(loop, true,
                             self->times.downscale > 1 && !self->times.coarseness &&
                                 view_refinement(&self->edit.doc->settings.view) > 1,
                             err));
    // A screenshot waits for the files and the time point that were asked for before it.
    if (self->wants_screenshot && !files_are_opening(&self->files) && !self->player.seeking)
        save_screenshot(self, loop->params.screenshot_path);
    if (self->out.overlay_is_stale && !self->out.picture_is_stale) {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, self->layout.width, self->layout.height);
        if (pace->is_kept)
            canvas_copy(pace->kept.framebuffer, 0, self->layout.width, self->layout.height,
                        picture_shift(&self->layout));
        else // after a failure
            glClear(GL_COLOR_BUFFER_BIT);
        present(self, pace);
    }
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
static void track_edits(viewer *self, pacing *pace)
{
    pace->may_be_edited |= pace->revision != self->edit.revision;
    const bool is_dragging = self->mouse.dragging || ui_is_busy();
    if (!pace->may_be_edited ||
        (is_dragging && opr_now_ms() < pace->tracked_ms + track_drags_every_ms))
        return;
    saving_track(&self->files.save);
    pace->may_be_edited = false;
    pace->revision = self->edit.revision;
    pace->tracked_ms = opr_now_ms();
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
        pace->may_be_edited |= self->events.count > 0;
        input_apply(self);
        if (self->files.save.is_closing || loop->params.is_interrupted(NULL))
            return OPR_OK;
        track_edits(self, pace);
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
    if (!loop->pace.at_rest && self->layout.width && self->layout.height)
        OPR_TRY(draw_resting(loop, false, false, err));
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
    self->show_timings = doc->settings.overlay != TOGGLE_OFF;
    loop->pace.ray_ms = 1e-3; // a slow first guess
    glfwSwapInterval(1);
    input_attach(self);
    OPR_TRY(scene_renderer_create(
        &self->renderer,
        opr_renderer_params(.backend = drawing->backend, .integrator = drawing->integrator,
                            .log = doc->context.log, .memory_budget = drawing->memory_budget),
        err));
    char line[sizeof err->message];
    scene_renderer_describe(&self->renderer, false, line, sizeof line);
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
    canvas_release(&loop.pace.kept);
    release_viewer(&loop.self);
    return status;
}
