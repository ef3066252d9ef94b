// The window's loop. It draws only when something has changed, and sleeps otherwise.
//
// A change gets a moving frame at once: the CPU marches it at whatever resolution keeps the frame
// rate up. Once things have been still for a moment a resting frame follows, at full resolution and
// with a refined step; new input cancels that. Frames are kept, for screenshots and to redraw the
// overlay and the panel on.
#include "app/panel/panel.h"

#include "app/interrupt.h"
#include "app/output.h"
#include "app/paths.h"
#include "base/common.h"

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
    unsigned revision;  // the viewer's, at that time
    char title[700];
} pacing;

typedef struct window_loop {
    viewer self;
    pacing pace;
} window_loop;

// Rays that are far apart may as well take longer steps.
static int step_factor(int downscale)
{
    return downscale < 3 ? 1 : downscale < 5 ? 2 : 3;
}

// In rays at the full step.
static double work_at(const viewer *self, int downscale)
{
    return (double)self->width * self->height / (downscale * downscale * step_factor(downscale));
}

static int downscale_for_motion(const viewer *self, const pacing *pace)
{
    if (opr_renderer_describe(opr_gl_renderer(self->set.gl))->backend != OPR_BACKEND_CPU)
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
    const opr_render_stats stats = stage_march_stats(&self->set, false);
    const double march_ms = stats.march_ms - stats.light_ms; // fewer rays would not shorten that
    pace->ray_ms += (march_ms / work_at(self, self->downscale) - pace->ray_ms) / 2;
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
    char mode[64], title[sizeof pace->title];
    overlay_name_mode(self, mode, sizeof mode);
    const char *file = self->save.target.path;
    snprintf(title, sizeof title, "Opalray - %s%s%s%.255s%s - %s",
             self->save.is_modified ? "*" : "", viewer_name(self), file ? " (" : "",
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
    self->coarseness = stage_march_stats(&self->set, false).coarseness;
    pace->is_kept = !is_moving || free_area(self).width < self->width;
    if (pace->is_kept) {
        OPR_TRY(canvas_resize(&pace->kept, self->width, self->height, 0, 0, err));
        canvas_copy(0, pace->kept.framebuffer, self->width, self->height, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    if (picture_shift(self))
        canvas_copy(pace->kept.framebuffer, 0, self->width, self->height, picture_shift(self));
    present(self, pace);
    return OPR_OK;
}

static opr_status draw_moving(viewer *self, pacing *pace, opr_error *err)
{
    const double start_ms = opr_now_ms();
    self->changed = pace->at_rest = false;
    shot frame = viewer_shot(self);
    frame.downscale = self->downscale = downscale_for_motion(self, pace);
    view_settings coarse = self->now.view;
    coarse.refinement = 1;
    coarse.depth_mode = timings_mode(self);
    if (coarse.display == OPR_DISPLAY_PICTURE && frame.downscale > 1)
        coarse.step_voxels = fmin(stage_step_voxels(&coarse) * step_factor(frame.downscale), 1024);
    frame.view = &coarse;
    frame.preview = true;
    const bool is_first = !*pace->title; // it compiles and uploads, so says nothing of speed
    OPR_TRY(stage_draw(&self->set, &frame, err));
    opr_gl_get_stats(self->set.gl, self->times.mode != 0, &self->stats, NULL);
    if (!is_first || self->times.mode)
        timings_count_frame(self);
    OPR_TRY(present_new(self, pace, true, err));
    pace->moved_ms = opr_now_ms();
    if (!is_first && !self->times.mode) { // a comparison gives all modes the same work
        learn_costs(self, pace, pace->moved_ms - start_ms);
        count_frame(&self->rate, start_ms, pace->moved_ms);
    }
    return OPR_OK;
}

static bool has_work(const viewer *self)
{
    return self->changed || opener_has_work(self) || playback_due_ms(&self->player) <= opr_now_ms();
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
           interrupted(NULL);
}

// A CPU that will take a while over the resting frame first gives one that is only `sharp`: at full
// resolution, but with a moving frame's step.
static opr_status draw_resting(window_loop *loop, bool may_cancel, bool sharp, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    view_settings view = self->now.view;
    view.refinement = sharp ? 1 : view.refinement;
    shot frame = viewer_shot(self);
    frame.view = &view;
    frame.count_samples = !sharp;
    frame.cancel = may_cancel ? input_arrived : NULL;
    frame.cancel_user = loop;
    const opr_status status = stage_draw(&self->set, &frame, err);
    if (status == OPR_ERR_CANCELLED)
        pace->moved_ms = opr_now_ms();
    if (status != OPR_OK)
        return status == OPR_ERR_CANCELLED ? OPR_OK : status;
    pace->at_rest = !sharp;
    self->downscale = 1;
    // No frame follows at once, so waiting for this one's times stalls nothing.
    opr_gl_get_stats(self->set.gl, true, &self->stats, NULL);
    return present_new(self, pace, false, err);
}

static opr_status write_screenshot(viewer *self, const pacing *pace, const char *path,
                                   opr_error *err)
{
    picture kept = {0};
    opr_status status = picture_create(&kept, pace->kept.width, pace->kept.height, err);
    if (status == OPR_OK) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, pace->kept.framebuffer);
        glReadPixels(0, 0, kept.width, kept.height, GL_RGBA, GL_UNSIGNED_BYTE, kept.pixels);
        const shot frame = viewer_shot(self);
        status = annotate_picture(&frame, &kept, err);
    }
    const snapshot now = viewer_snapshot(self);
    if (status == OPR_OK)
        status = output_write_picture(path, snapshot_settings(&now), kept.width, kept.height,
                                      kept.pixels, err);
    picture_release(&kept);
    return status;
}

static void save_screenshot(viewer *self, const pacing *pace)
{
    char name[64];
    next_free_name("png", name, sizeof name);
    const char *path = self->now.output ? self->now.output : name;
    opr_error err;
    overlay_tell_saved(self, path, write_screenshot(self, pace, path, &err), &err);
    self->wants_screenshot = false;
}

static void wait_for_work(const viewer *self, const pacing *pace)
{
    double wake_ms = *self->message ? self->message_until_ms : INFINITY;
    if (!pace->at_rest && !self->wants_screenshot)
        wake_ms = fmin(wake_ms, pace->moved_ms + rest_after_ms);
    wake_ms = fmin(wake_ms, playback_due_ms(&self->player));
    if (opener_is_busy(self) || self->job.child)
        wake_ms = fmin(wake_ms, opr_now_ms() + loading_poll_ms);
    if (has_work(self) || self->spinning || self->overlay_changed ||
        ((self->event_count || glfwWindowShouldClose(self->window)) && !self->wants_screenshot))
        wake_ms = 0;
    const double seconds = (wake_ms - opr_now_ms()) / 1000;
    const bool is_hidden =
        glfwGetWindowAttrib(self->window, GLFW_ICONIFIED) || !self->width || !self->height;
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
    if (*self->message && now_ms >= self->message_until_ms) {
        *self->message = '\0';
        self->overlay_changed = true;
    }
    if (self->spinning) {
        const double elapsed_ms = fmin(now_ms - pace->spun_ms, 100);
        camera_spin(&self->eye, spin_radians_per_ms * elapsed_ms);
        pace->spun_ms = now_ms;
        self->changed = true;
    }
    if (self->changed || (self->overlay_changed && !pace->is_kept && !pace->at_rest))
        OPR_TRY(draw_moving(self, pace, err));
    else if (!pace->at_rest && now_ms >= pace->moved_ms + rest_after_ms &&
             !self->wants_screenshot && !self->overlay_changed)
        OPR_TRY(draw_resting(loop, true,
                             self->downscale > 1 && !self->coarseness &&
                                 stage_refinement(&self->now.view) > 1,
                             err));
    // It should show what was dropped or sought before it.
    if (self->wants_screenshot && !opener_is_busy(self) && !self->player.seeking) {
        if (!pace->at_rest)
            OPR_TRY(draw_resting(loop, false, false, err));
        save_screenshot(self, pace);
    }
    if (self->overlay_changed && !self->changed) {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, self->width, self->height);
        if (pace->is_kept)
            canvas_copy(pace->kept.framebuffer, 0, self->width, self->height, picture_shift(self));
        else // after a failure
            glClear(GL_COLOR_BUFFER_BIT);
        present(self, pace);
    }
    return OPR_OK;
}

static void measure_window(viewer *self)
{
    glfwGetFramebufferSize(self->window, &self->width, &self->height);
    glfwGetWindowContentScale(self->window, &self->scale, NULL);
    self->scale = (float)clamp(self->scale, 0.5, 8);
}

// Any input may have been an edit. During a drag, looking now and then is enough.
static void track_edits(viewer *self, pacing *pace)
{
    pace->may_be_edited |= pace->revision != self->revision;
    const bool is_dragging = self->mouse.dragging || ui_is_busy();
    if (!pace->may_be_edited ||
        (is_dragging && opr_now_ms() < pace->tracked_ms + track_drags_every_ms))
        return;
    saving_track(self);
    pace->may_be_edited = false;
    pace->revision = self->revision;
    pace->tracked_ms = opr_now_ms();
}

// The first frame's failure ends the program. A later one is shown, and the window stays.
static opr_status run_loop(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    for (;;) {
        measure_window(self);
        opener_advance(self);
        if (!self->mouse.dragging && !ui_is_busy())
            history_record(self);
        pace->may_be_edited |= self->event_count > 0;
        input_apply(self);
        if (self->is_closing || interrupted(NULL))
            return OPR_OK;
        track_edits(self, pace);
        playback_advance(self);
        export_job_advance(self, false);
        if (self->width && self->height && draw_what_is_due(loop, err) != OPR_OK) {
            if (!*pace->title)
                return err->status;
            overlay_tell(self, INK_WARNING, "%s", err->message);
            self->spinning = self->wants_screenshot = self->player.playing = false;
            self->times.mode = 0;
            pace->at_rest = true;
        }
        layout_write(self);
        if (!interrupted(NULL))
            wait_for_work(self, pace);
    }
}

static opr_status write_stats(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    const double per_second = self->rate.per_second, panel_ms = timings_panel_ms(&self->times);
    if (!loop->pace.at_rest && self->width && self->height)
        OPR_TRY(draw_resting(loop, false, false, err));
    json_t *stats = stage_stats(&self->set);
    json_object_set_new(stats, "frames_per_second", json_number(per_second));
    json_object_set_new(stats, "panel_ms", json_number(panel_ms));
    const snapshot last = viewer_snapshot(self);
    return output_write_stats(snapshot_settings(&last), stats, err);
}

// A signal leaves nobody to ask, so the edits stay in the recovery copy and no scene is replaced.
static opr_status end_loop(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    if (!self->is_closing) {
        saving_track(self);
        if (self->save.is_modified)
            recovery_keep(self); // with the camera as it is now
        return OPR_OK;
    }
    const snapshot last = viewer_snapshot(self);
    if (self->now.stats)
        OPR_TRY(write_stats(loop, err));
    if (self->save.on_closing)
        OPR_TRY(snapshot_check(&last, self->save.target.path, err));
    return self->has_failed
               ? OPR_FAIL(err, OPR_ERR_IO, "the file that --save-tf names was not written")
               : OPR_OK;
}

static void show_note(void *user, const char *message)
{
    overlay_tell(user, INK_WARNING, "%s", message);
}

void viewer_begin_scene(viewer *self)
{
    const scene *shown = self->shown;
    view_settings *view = &self->now.view;
    view->box = view->box == TOGGLE_OFF || (!view->box && self->now.scene) ? TOGGLE_OFF : TOGGLE_ON;
    self->channel = 0;
    self->plane = -1;
    self->own_cuts = shown->volume_count && (!isnan(*shown->volumes->options.cuts.crop) ||
                                             shown->volumes->options.cuts.planes.count);
    self->open_tab = TAB_LOOK;
    viewer_toggle_tool(self, TOOL_ORBIT);
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        self->surveys[i].volume = NULL;
    history_clear(&self->edits);
    viewer_edited(self);
}

static void release_viewer(viewer *self)
{
    if (self->job.child && !interrupted(NULL)) {
        glfwHideWindow(self->window);
        say("finishing %s (Ctrl+C cancels)", self->job.output);
    }
    while (self->job.child) {
        if (interrupted(NULL))
            export_job_cancel(&self->job);
        export_job_advance(self, true);
    }
    interrupt_stop_waking();
    recovery_release(&self->rescue);
    saving_release(&self->save);
    playback_stop(&self->player);
    opener_release(&self->files);
    chooser_close(&self->dialog);
    history_clear(&self->edits);
    slices_release(&self->sections);
    canvas_release(&self->sides);
    ui_release();
    text_release(&self->text);
    annotator_release(&self->notes);
    stage_release(&self->set);
}

static opr_status run_viewer(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    measure_window(self);
    viewer_begin_scene(self);
    self->show_panel = self->now.panel ? self->now.panel == TOGGLE_ON
                                       : (float)self->width >= LEAST_WIDTH_FOR_PANEL * self->scale;
    self->show_overlay = self->now.overlay != TOGGLE_OFF;
    self->stats.struct_size = sizeof self->stats;
    self->shown->heard.log = (opr_log){show_note, self};
    loop->pace.ray_ms = 1e-3; // a slow first guess
    glfwSwapInterval(1);
    input_attach(self);
    OPR_TRY(stage_create(&self->set, &self->now, self->shown->heard.log, err));
    OPR_TRY(text_create(&self->text, err));
    if (!ui_create(self->window))
        return OPR_FAIL(err, OPR_ERR_DEVICE, "Dear ImGui cannot load OpenGL; install libgl1");
    const char *target = self->now.saved_scene ? self->now.saved_scene : self->now.scene;
    saving_begin(self,
                 (save_target){target, target ? settings_own_checksum(&self->now, target) : 0});
    self->save.on_closing = self->now.saved_scene;
    recovery_offer_next(&self->rescue, false);
    interrupt_wake_with(glfwPostEmptyEvent);
    interrupt_catch();
    OPR_TRY(run_loop(loop, err));
    return end_loop(loop, err);
}

opr_status show_in_window(GLFWwindow *window, const settings *given, scene *shown,
                          const camera *eye, opr_error *err)
{
    static window_loop loop; // too large for the stack
    loop.self.window = window;
    loop.self.now = *given;
    loop.self.shown = shown;
    loop.self.eye = loop.self.home = *eye;
    const opr_status status = run_viewer(&loop, err);
    canvas_release(&loop.pace.kept);
    release_viewer(&loop.self);
    return status;
}
