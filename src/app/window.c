// The window's loop. It draws only when something has changed, and sleeps otherwise.
//
// A change gets a moving frame at once: the CPU marches it at whatever resolution keeps the frame
// rate up. Once things have been still for a moment a resting frame follows, at full resolution and
// with a refined step; new input cancels that. The resting frame is kept, for screenshots and to
// redraw the overlay on.
#include "app/viewer.h"
#include "util/common.h"

static const double rest_after_ms = 150;
static const double moving_frame_ms = 48; // about 20 frames a second

static const double loading_poll_ms = 30;
static const double spin_radians_per_ms = 0.0006;
enum { MAX_DOWNSCALE = 24 };

typedef struct pacing {
    canvas kept;
    bool at_rest;       // `kept` is up to date
    double moved_ms;    // when the last moving frame ended
    double polled_ms;   // when a resting frame last looked for input
    double spun_ms;     // when the spin last advanced
    double ray_ms;      // what marching one pixel costs
    double overhead_ms; // what the rest of a frame costs
    char title[400];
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
    opr_render_stats stats = {.struct_size = sizeof stats};
    opr_renderer_stats(opr_gl_renderer(self->set.gl), false, &stats, NULL);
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
    const char *name = self->shown->name;
    snprintf(title, sizeof title, "Opalray - %s%s%s", name, *name ? " - " : "", mode);
    if (strcmp(title, pace->title) != 0)
        glfwSetWindowTitle(self->window, memcpy(pace->title, title, sizeof title));
}

static void present(viewer *self, pacing *pace)
{
    self->overlay_changed = false;
    overlay_draw(self);
    glfwSwapBuffers(self->window);
    update_title(self, pace);
}

static opr_status draw_moving(viewer *self, pacing *pace, opr_error *err)
{
    const double start_ms = opr_now_ms();
    self->changed = pace->at_rest = false;
    shot frame = viewer_shot(self);
    frame.downscale = self->downscale = downscale_for_motion(self, pace);
    view_settings coarse = self->view;
    coarse.refinement = 1;
    if (coarse.display == OPR_DISPLAY_PICTURE && frame.downscale > 1)
        coarse.step_voxels = fmin(stage_step_voxels(&coarse) * step_factor(frame.downscale), 1024);
    frame.view = &coarse;
    const bool is_first = !*pace->title; // it compiles and uploads, so says nothing of speed
    OPR_TRY(stage_draw(&self->set, &frame, err));
    opr_gl_get_stats(self->set.gl, false, &self->stats, NULL);
    present(self, pace);
    pace->moved_ms = opr_now_ms();
    if (!is_first) {
        learn_costs(self, pace, pace->moved_ms - start_ms);
        count_frame(&self->rate, start_ms, pace->moved_ms);
    }
    return OPR_OK;
}

static bool input_arrived(void *user)
{
    window_loop *loop = user;
    const viewer *self = &loop->self;
    if (opr_now_ms() - loop->pace.polled_ms > 10) {
        loop->pace.polled_ms = opr_now_ms();
        glfwPollEvents();
    }
    return self->changed || viewer_has_input(self) || glfwWindowShouldClose(self->window);
}

// Full resolution at a moving frame's step, for a CPU that will take a while over the resting one.
static opr_status draw_sharp(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    view_settings once = self->view;
    once.refinement = 1;
    shot frame = viewer_shot(self);
    frame.view = &once;
    frame.cancel = input_arrived;
    frame.cancel_user = loop;
    const opr_status status = stage_draw(&self->set, &frame, err);
    if (status != OPR_OK)
        return status == OPR_ERR_CANCELLED ? OPR_OK : status;
    self->downscale = 1;
    present(self, &loop->pace);
    return OPR_OK;
}

static opr_status draw_resting(window_loop *loop, bool may_cancel, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    shot frame = viewer_shot(self);
    frame.count_samples = true;
    frame.cancel = may_cancel ? input_arrived : NULL;
    frame.cancel_user = loop;
    const opr_status status = stage_draw(&self->set, &frame, err);
    if (status != OPR_OK)
        return status == OPR_ERR_CANCELLED ? OPR_OK : status;
    OPR_TRY(canvas_resize(&pace->kept, self->width, self->height, 0, 0, err));
    canvas_copy(0, pace->kept.framebuffer, self->width, self->height);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    pace->at_rest = true;
    self->downscale = 1;
    // No frame follows this one, so waiting for its own times stalls nothing.
    opr_gl_get_stats(self->set.gl, true, &self->stats, NULL);
    present(self, pace);
    return OPR_OK;
}

static void save_screenshot(viewer *self, const pacing *pace)
{
    char name[64];
    next_picture_name(name, sizeof name);
    const char *path = self->given->output ? self->given->output : name;
    opr_error err;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, pace->kept.framebuffer);
    if (stage_save_png(path, pace->kept.width, pace->kept.height, &err) == OPR_OK) {
        say("saved %s", path);
        overlay_tell(self, INK_PLAIN, "Saved %s", path);
    } else {
        overlay_tell(self, INK_WARNING, "%s", err.message);
    }
    self->wants_screenshot = false;
}

static void wait_for_work(const viewer *self, const pacing *pace)
{
    double wake_ms = *self->message ? self->message_until_ms : INFINITY;
    if (!pace->at_rest && !self->wants_screenshot)
        wake_ms = fmin(wake_ms, pace->moved_ms + rest_after_ms);
    if (self->loading.busy)
        wake_ms = fmin(wake_ms, opr_now_ms() + loading_poll_ms);
    if (self->changed || self->spinning || viewer_has_input(self) || self->overlay_changed)
        wake_ms = 0;
    const double seconds = (wake_ms - opr_now_ms()) / 1000;
    if (isinf(seconds) || glfwGetWindowAttrib(self->window, GLFW_ICONIFIED) || !self->width ||
        !self->height)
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
    if (self->changed || (self->overlay_changed && !pace->at_rest))
        OPR_TRY(draw_moving(self, pace, err));
    else if (!pace->at_rest && now_ms >= pace->moved_ms + rest_after_ms && !self->wants_screenshot)
        OPR_TRY(self->downscale > 1 && stage_refinement(&self->view) > 1
                    ? draw_sharp(loop, err)
                    : draw_resting(loop, true, err));
    if (self->wants_screenshot && !self->loading.busy) { // it should show what was dropped
        if (!pace->at_rest)
            OPR_TRY(draw_resting(loop, false, err));
        save_screenshot(self, pace);
    }
    if (self->overlay_changed && pace->at_rest && !self->changed) {
        canvas_copy(pace->kept.framebuffer, 0, self->width, self->height);
        present(self, pace);
    }
    return OPR_OK;
}

// The first frame's failure ends the program. A later one is shown, and the window stays.
static opr_status run_loop(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    pacing *pace = &loop->pace;
    while (!glfwWindowShouldClose(self->window)) {
        glfwGetFramebufferSize(self->window, &self->width, &self->height);
        input_apply(self);
        if (self->width && self->height && draw_what_is_due(loop, err) != OPR_OK) {
            if (!*pace->title)
                return err->status;
            overlay_tell(self, INK_WARNING, "%s", err->message);
            self->spinning = self->wants_screenshot = false;
            pace->at_rest = true;
        }
        if (!glfwWindowShouldClose(self->window))
            wait_for_work(self, pace);
    }
    if (!self->given->stats)
        return OPR_OK;
    const double per_second = self->rate.per_second;
    if (!pace->at_rest && self->width && self->height)
        OPR_TRY(draw_resting(loop, false, err));
    json_t *stats = stage_stats(&self->set);
    json_object_set_new(stats, "frames_per_second", json_number(per_second));
    return json_emit(stats, self->given->stats, err);
}

static void show_note(void *user, const char *message)
{
    overlay_tell(user, INK_WARNING, "%s", message);
}

static opr_status run_viewer(window_loop *loop, opr_error *err)
{
    viewer *self = &loop->self;
    self->view = self->given->view;
    self->view.box = self->view.box == TOGGLE_OFF ? TOGGLE_OFF : TOGGLE_ON;
    self->show_overlay = self->given->overlay != TOGGLE_OFF;
    self->preset = self->colormap = -1;
    self->changed = true;
    self->stats.struct_size = sizeof self->stats;
    self->shown->heard.log = (opr_log){show_note, self};
    loop->pace.ray_ms = 1e-3; // a slow first guess
    glfwSwapInterval(1);
    input_attach(self);

    opr_status status =
        stage_create(&self->set, (opr_backend)self->given->backend, self->shown->heard.log, err);
    if (status == OPR_OK)
        status = text_create(&self->text, err);
    if (status == OPR_OK)
        status = run_loop(loop, err);
    input_release(self);
    canvas_release(&loop->pace.kept);
    text_release(&self->text);
    stage_release(&self->set);
    return status;
}

opr_status show_in_window(GLFWwindow *window, const settings *given, scene *shown,
                          const camera *eye, opr_error *err)
{
    static window_loop loop; // too large for the stack
    loop.self.window = window;
    loop.self.given = given;
    loop.self.shown = shown;
    loop.self.eye = loop.self.home = *eye;
    return run_viewer(&loop, err);
}
