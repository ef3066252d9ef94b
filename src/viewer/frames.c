#include "viewer/frames.h"

#include "base/common.h"
#include "document/paths.h"
#include "viewer/overlay.h"

static const double rest_after_ms = 150;
static const double moving_frame_ms = 48; // about 20 frames a second
static const double band_ms = 200;
static const double first_patience_ms = 500;
enum { MAX_DOWNSCALE = 24, MAX_BANDS = 64 };

static bool is_on_cpu(const viewer *self)
{
    return opr_renderer_describe(opr_gl_renderer(self->renderer.gl))->backend == OPR_BACKEND_CPU;
}

// Rays that are far apart may as well take longer steps.
static int step_factor(int downscale)
{
    return downscale < 3 ? 1 : downscale < 5 ? 2 : 3;
}

// In rays at the full step.
static double work_at(const viewer *self, int downscale)
{
    const layout_pane frame = first_frame(&self->layout);
    return (double)frame.width * frame.height / (downscale * downscale * step_factor(downscale));
}

static int downscale_for_motion(const viewer *self, const pacing *pace)
{
    if (!is_on_cpu(self))
        return 1;

    // Where the rest of the frame is slow anyway, a coarser picture would gain little.
    const double budget_ms = fmax(moving_frame_ms - pace->overhead_ms, pace->overhead_ms / 2);
    int downscale = 1;
    while (downscale < MAX_DOWNSCALE && pace->ray_ms * work_at(self, downscale) > budget_ms)
        downscale++;
    return downscale;
}

// Each band repeats the rest of a frame. Without depth, nothing stops the rays outside it.
static int count_bands(const viewer *self, const pacing *pace, int refinement)
{
    if (!is_on_cpu(self) || self->edit.doc->settings.view.depth_mode == OPR_DEPTH_MODE_OFF)
        return 1;
    const double march_ms = pace->ray_ms * work_at(self, 1) * refinement;
    const double bands = floor(march_ms / fmax(band_ms, 4 * pace->overhead_ms));
    return (int)clamp(bands, 1, fmin(MAX_BANDS, first_frame(&self->layout).height));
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

static void paste_kept(const viewer *self, const pacing *pace)
{
    const layout_pane place = first_frame(&self->layout);
    canvas_copy(pace->kept.framebuffer, 0, place.width, place.height, place.left, place.bottom);
}

void frames_show_kept(viewer *self, pacing *pace)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, self->layout.width, self->layout.height);
    if (pace->is_kept)
        paste_kept(self, pace);
    else // after a failure, or under a single slice
        glClear(GL_COLOR_BUFFER_BIT);
    present(self, pace);
}

bool frames_are_misfit(const viewer *self, const pacing *pace)
{
    const layout_pane place = first_frame(&self->layout);
    return place.axis != pace->place.axis || place.width != pace->place.width ||
           place.height != pace->place.height;
}

// A moving frame is cheaper to draw again than to keep, unless panels or bands will lie over it.
static opr_status present_new(viewer *self, pacing *pace, bool is_moving, opr_error *err)
{
    self->times.march = scene_renderer_march_stats(&self->renderer, false);
    pace->is_kept = !is_moving ||
                    count_bands(self, pace, view_refinement(&self->edit.doc->settings.view)) > 1 ||
                    picture_is_covered(&self->layout);
    const layout_pane place = first_frame(&self->layout);
    if (pace->is_kept) {
        OPR_TRY(canvas_resize(&pace->kept, place.width, place.height, 0, 0, err));
        canvas_copy(0, pace->kept.framebuffer, place.width, place.height, 0, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    if (place.left || place.bottom)
        paste_kept(self, pace);
    present(self, pace);
    return OPR_OK;
}

opr_status frames_draw_moving(viewer *self, pacing *pace, opr_error *err)
{
    const double start_ms = opr_now_ms();
    self->out.picture_is_stale = pace->at_rest = false;
    pace->bands_drawn = 0;
    pace->patience_ms = first_patience_ms;
    pace->place = first_frame(&self->layout);
    if (pace->place.axis != PANE_3D) {
        pace->at_rest = true;
        pace->is_kept = false;
        frames_show_kept(self, pace);
        return OPR_OK;
    }
    draw_request frame = viewer_request(self);
    frame.downscale = self->times.downscale = downscale_for_motion(self, pace);
    view_settings coarse = self->edit.doc->settings.view;
    coarse.refinement = 1;
    coarse.depth_mode = timings_mode(&self->times, &self->renderer, coarse.depth_mode);
    if (coarse.display == OPR_DISPLAY_PICTURE && frame.downscale > 1)
        coarse.step_voxels = fmin(view_step_voxels(&coarse) * step_factor(frame.downscale), 1024);
    // The voxels of a paged volume are about as small as pixels, so one sample in each will do.
    if (coarse.display == OPR_DISPLAY_PICTURE && self->times.march.blocks)
        coarse.step_voxels = fmax(view_step_voxels(&coarse), 1);
    frame.view = &coarse;
    frame.preview = true;
    const bool is_first =
        !self->times.stats.depth_format; // it compiles and uploads, so says nothing of speed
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

double frames_rest_due_ms(const pacing *pace)
{
    return pace->moved_ms + rest_after_ms;
}

// Pastes the band that has just been drawn over the kept frame. A filter reaches across bands, so
// it waits for the last.
static opr_status present_band(viewer *self, pacing *pace, const draw_request *frame,
                               opr_error *err)
{
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, frame->band[0], frame->width, frame->band[1] - frame->band[0]);
    canvas_copy(0, pace->kept.framebuffer, frame->width, frame->height, 0, 0);
    glDisable(GL_SCISSOR_TEST);
    if (frame->band[0] == 0)
        OPR_TRY(scene_renderer_filter(&self->renderer, frame, err));
    frames_show_kept(self, pace);
    return OPR_OK;
}

// Bands go from the top down.
static opr_status draw_band(viewer *self, pacing *pace, draw_request frame, bool is_sharp,
                            opr_error *err)
{
    view_settings view = *frame.view;
    view.refinement = is_sharp ? 1 : view.refinement;
    frame.view = &view;
    frame.count_samples = !is_sharp;
    frame.unfiltered = pace->bands > 1;
    for (int end = 0; end < 2 && pace->bands > 1; end++)
        frame.band[end] = frame.height * (pace->bands - pace->bands_drawn - 1 + end) / pace->bands;
    OPR_TRY(scene_renderer_draw(&self->renderer, &frame, err));

    // No frame follows at once, so waiting for this one's times stalls nothing.
    opr_gl_stats stats = {.struct_size = sizeof stats};
    opr_gl_get_stats(self->renderer.gl, true, &stats, NULL);
    stats.march_ms = pace->march_ms = stats.march_ms + (pace->bands_drawn ? pace->march_ms : 0);
    if (++pace->bands_drawn == pace->bands) {
        pace->bands_drawn = 0;
        pace->at_rest = !is_sharp;
        self->times.downscale = 1;
        self->times.stats = stats;
        self->times.march = scene_renderer_march_stats(&self->renderer, false);
    }
    return pace->bands > 1 ? present_band(self, pace, &frame, err)
                           : present_new(self, pace, false, err);
}

typedef struct deadline {
    bool (*cancel)(void *user);
    void *user;
    double at_ms;
    bool has_passed;
} deadline;

static bool is_cut_short(void *user)
{
    deadline *self = user;
    if (self->cancel(self->user))
        return true;
    return self->has_passed = opr_now_ms() > self->at_ms;
}

// The next attempt has twice the time, since a view that exceeds the pool must begin all over.
static opr_status show_progress(viewer *self, pacing *pace, opr_error *err)
{
    const double patience_ms = 2 * pace->patience_ms;
    OPR_TRY(frames_draw_moving(self, pace, err));
    pace->patience_ms = patience_ms;
    pace->moved_ms -= rest_after_ms;
    return OPR_OK;
}

opr_status frames_refine(viewer *self, pacing *pace, bool (*cancel)(void *user), void *user,
                         opr_error *err)
{
    draw_request frame = viewer_request(self);
    deadline limit = {cancel, user, INFINITY, false};
    frame.cancel = is_cut_short;
    frame.cancel_user = &limit;
    const int refinement = view_refinement(frame.view);
    const bool is_sharp =
        self->times.downscale > 1 && !self->times.march.coarseness && refinement > 1;
    const bool has_backdrop =
        pace->is_kept && pace->kept.width == frame.width && pace->kept.height == frame.height;
    if (!pace->bands_drawn || !has_backdrop) {
        pace->bands = has_backdrop ? count_bands(self, pace, is_sharp ? 1 : refinement) : 1;
        pace->bands_drawn = 0;
    }
    if (self->times.march.is_refining && pace->bands == 1)
        limit.at_ms = opr_now_ms() + pace->patience_ms;
    const opr_status status = draw_band(self, pace, frame, is_sharp, err);
    if (status == OPR_ERR_CANCELLED && limit.has_passed)
        return show_progress(self, pace, err);
    if (status == OPR_ERR_CANCELLED)
        pace->moved_ms = opr_now_ms();
    else if (is_sharp && !pace->bands_drawn) // it says more of the cost than moving frames do
        pace->ray_ms = pace->march_ms / work_at(self, 1);
    return status == OPR_ERR_CANCELLED ? OPR_OK : status;
}

opr_status frames_draw_at_once(viewer *self, pacing *pace, opr_error *err)
{
    pace->bands = 1;
    pace->bands_drawn = 0;
    return draw_band(self, pace, viewer_request(self), false, err);
}

void frames_release(pacing *pace)
{
    canvas_release(&pace->kept);
}
