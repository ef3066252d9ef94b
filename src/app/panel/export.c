// The tab for pictures and movies.
#include "app/panel/panel.h"

#include "app/movie.h"
#include "app/paths.h"
#include "base/common.h"

static const double seconds_between_keyframes = 2;

static void picture_settings(viewer *self)
{
    static const char *const rays[] = {"1", "4", "9", "16", NULL};
    export_job *job = &self->job;
    int size[2];
    export_job_size(self, size);
    if (ui_integers("Size", size, 2, 1, MAX_PICTURE_SIDE))
        memcpy(job->size, size, sizeof size);
    ui_label("");
    ui_row(3);
    for (int i = 0; i < 3; i++)
        if (ui_button((const char *[]){"Window", "Twice", "4 times"}[i])) {
            job->size[0] = i ? (int)fmin(self->width << i, MAX_PICTURE_SIDE) : 0;
            job->size[1] = i ? (int)fmin(self->height << i, MAX_PICTURE_SIDE) : 0;
        }
    panel_buttons("Rays/pixel", rays, 1, &self->now.supersample);
    ui_label("");
    ui_check("Transparent", &job->transparent);
}

static void add_keyframe(viewer *self)
{
    number_rows *keys = &self->now.movie.keyframes;
    const camera_settings eye = camera_describe(&self->eye);
    double frame = 0;
    for (int i = 0; i < keys->count; i++)
        frame = fmax(frame,
                     *keys->rows[i] + ceil(seconds_between_keyframes * self->now.movie.per_second));
    if (keys->count == MAX_ROWS || frame >= MAX_MOVIE_FRAMES)
        return;
    double *row = keys->rows[keys->count++];
    row[0] = frame;
    memcpy(row + 1, eye.eye, sizeof eye.eye);
    memcpy(row + 4, eye.target, sizeof eye.target);
    memcpy(row + 7, eye.up, sizeof eye.up);
}

static void go_to_keyframe(viewer *self, int frame)
{
    static movie plan; // too large for the stack
    opr_error err;
    if (overlay_check(self, movie_plan(&plan, &self->now, self->shown, &self->eye, &err), &err))
        self->eye = movie_camera(&plan, frame);
    self->changed = true;
}

static bool keyframes(viewer *self)
{
    number_rows *keys = &self->now.movie.keyframes;
    bool changed = false;
    for (int i = 0; i < keys->count; i++) {
        int frame = (int)*keys->rows[i];
        ui_push_number(i);
        if (ui_button("Go"))
            go_to_keyframe(self, frame);
        ui_same_line();
        const bool removes = ui_button("\u00d7");
        ui_same_line();
        changed |= ui_integers("At frame", &frame, 1, 0, MAX_MOVIE_FRAMES - 1) || removes;
        *keys->rows[i] = frame;
        if (removes)
            rows_remove(keys, i);
        ui_pop_number();
    }
    ui_label("Camera");
    ui_row(1);
    if (!ui_button("Add this view as a keyframe"))
        return changed;
    add_keyframe(self);
    return true;
}

static void movie_settings_of(viewer *self)
{
    movie_settings *given = &self->now.movie;
    bool changed = false;
    if (scene_frame_count(self->shown) > 1 || given->plays) {
        ui_label("");
        changed |= ui_check("Play the time points", &given->plays);
    }
    changed |= ui_integers("Turntable", &given->turntable, 1, 0, MAX_MOVIE_FRAMES);
    ui_tip("The frames that one turn takes; 0 for none");
    changed |= keyframes(self);
    changed |= ui_numbers("Frames/s", &given->per_second, 1, 0.1, "%.4g");
    given->per_second = clamp(given->per_second, 0.01, 1000);
    if (changed)
        viewer_noted(self);
}

static void frame_range(viewer *self)
{
    static movie plan; // too large for the stack
    int *range = self->now.movie.range, shown[2] = {range[0], range[1]};
    opr_error err;
    range[0] = 0;
    if (movie_plan(&plan, &self->now, self->shown, &self->eye, &err) != OPR_OK) {
        ui_note("%s", err.message);
        return;
    }
    shown[1] = plan.last;
    shown[0] = shown[0] < plan.last ? shown[0] : plan.last;
    if (ui_integers("Frames", shown, 2, 0, plan.length - 1))
        range[1] = shown[1] + 1 < plan.length ? shown[1] : MAX_MOVIE_FRAMES;
    range[0] = shown[0] < shown[1] ? shown[0] : shown[1];
}

static void progress(viewer *self)
{
    const export_job *job = &self->job;
    char text[64] = "drawing";
    if (job->count)
        snprintf(text, sizeof text, "%d of %d frames", job->done, job->count);
    ui_heading(last_component(job->output));
    ui_progress(job->count ? (double)job->done / job->count : 0, text);
    ui_row(1);
    if (ui_button("Cancel the export"))
        export_job_cancel(job);
}

void panel_export(viewer *self)
{
    if (self->job.child)
        progress(self);
    ui_disable_begin(self->job.child);
    picture_settings(self);
    panel_annotations(self);
    ui_row(1);
    if (ui_button("Export a picture"))
        chooser_open(self, CHOOSE_PICTURE);
    ui_heading("Movie");
    movie_settings_of(self);
    const bool has_motion = settings_ask_for_movie(&self->now);
    if (has_motion)
        frame_range(self);
    ui_row(1);
    ui_disable_begin(!has_motion);
    if (ui_button("Export a movie"))
        chooser_open(self, CHOOSE_MOVIE);
    ui_tip(has_motion ? "As MP4, or as numbered PNGs if the name ends in .png"
                      : "Choose what moves first");
    ui_disable_end();
    ui_disable_end();
}
