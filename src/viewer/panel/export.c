#include "viewer/panel/export.h"

#include "base/common.h"
#include "document/movie.h"
#include "document/paths.h"
#include "viewer/panel/fields.h"

static const double seconds_between_keyframes = 2;

static void picture_settings(editor *self, export_job *job, const window_layout *layout)
{
    static const char *const rays[] = {"1", "4", "9", "16", NULL};
    int shown[2];
    picture_size(layout, shown);
    int size[2] = {job->size[0] ? job->size[0] : shown[0], job->size[1] ? job->size[1] : shown[1]};
    if (ui_integers("Size", size, 2, 1, MAX_PICTURE_SIDE))
        memcpy(job->size, size, sizeof size);
    ui_label("");
    ui_row(3);
    for (int i = 0; i < 3; i++)
        if (ui_button((const char *[]){"Window", "Twice", "4 times"}[i])) {
            job->size[0] = i ? (int)fmin(shown[0] << i, MAX_PICTURE_SIDE) : 0;
            job->size[1] = i ? (int)fmin(shown[1] << i, MAX_PICTURE_SIDE) : 0;
        }
    if (panel_buttons("Rays/pixel", rays, 1, &self->doc->settings.supersample))
        editor_noted(self);
    ui_label("");
    ui_check("Transparent", &job->transparent);
}

static void add_keyframe(editor *self)
{
    keyframe_list *keys = &self->doc->settings.movie.keyframes;
    const camera_settings eye = camera_describe(&self->eye);
    double frame = 0;
    for (int i = 0; i < keys->count; i++)
        frame = fmax(frame, keys->items[i].frame + ceil(seconds_between_keyframes *
                                                        self->doc->settings.movie.per_second));
    if (LIST_IS_FULL(keys) || frame >= MAX_MOVIE_FRAMES)
        return;
    keyframe *key = &keys->items[keys->count++];
    *key = (keyframe){.frame = (int)frame, .up = eye.up};
    memcpy(key->eye, eye.eye.value, sizeof key->eye);
    memcpy(key->target, eye.target.value, sizeof key->target);
}

static void go_to_keyframe(editor *self, int frame)
{
    movie plan;
    opr_error err;
    if (feedback_check(self->out, movie_plan(&plan, self->doc, &self->eye, &err), &err))
        self->eye = movie_camera(&plan, frame);
    self->out->picture_is_stale = true;
}

static bool keyframes(editor *self)
{
    keyframe_list *keys = &self->doc->settings.movie.keyframes;
    bool changed = false;
    for (int i = 0; i < keys->count; i++) {
        int frame = keys->items[i].frame;
        ui_push_number(i);
        if (ui_button("Go"))
            go_to_keyframe(self, frame);
        ui_same_line();
        const bool removes = ui_button("\u00d7");
        ui_same_line();
        changed |= ui_integers("At frame", &frame, 1, 0, MAX_MOVIE_FRAMES - 1) || removes;
        keys->items[i].frame = frame;
        if (removes)
            LIST_REMOVE(keys, i);
        ui_pop_number();
    }
    ui_label("Camera");
    ui_row(1);
    if (!ui_button("Add this view as a keyframe"))
        return changed;
    add_keyframe(self);
    return true;
}

static void movie_settings_of(editor *self)
{
    movie_settings *given = &self->doc->settings.movie;
    bool changed = false;
    if (document_frame_count(self->doc) > 1 || given->plays) {
        ui_label("");
        changed |= ui_check("Play the time points", &given->plays);
    }
    changed |= ui_integers("Turntable", &given->turntable, 1, 0, MAX_MOVIE_FRAMES);
    ui_tip("The frames that one turn takes; 0 for none");
    changed |= keyframes(self);
    changed |= ui_numbers("Frames/s", &given->per_second, 1, 0.1, "%.4g");
    given->per_second = clamp(given->per_second, 0.01, 1000);
    if (changed)
        editor_noted(self);
}

static void frame_range(const editor *self, export_job *job)
{
    movie plan;
    opr_error err;
    if (movie_plan(&plan, self->doc, &self->eye, &err) != OPR_OK) {
        char text[MESSAGE_BYTES];
        spell_options(err.message, text);
        ui_note("%s", text);
        return;
    }
    const int end = job->frame_count ? job->first_frame + job->frame_count : plan.length;
    int frames[2] = {job->first_frame, (end < plan.length ? end : plan.length) - 1};
    frames[0] = frames[0] < frames[1] ? frames[0] : frames[1];
    const bool changed = ui_integers("Frames", frames, 2, 0, plan.length - 1);
    job->first_frame = frames[0] < frames[1] ? frames[0] : frames[1];
    if (changed || job->frame_count) // a range that reaches the end grows with the movie
        job->frame_count = frames[1] + 1 < plan.length ? frames[1] + 1 - job->first_frame : 0;
}

static void progress(export_job *job)
{
    const int done = atomic_load(&job->done), count = atomic_load(&job->count);
    char text[64] = "drawing";
    if (count)
        snprintf(text, sizeof text, "%d of %d frames", done, count);
    ui_heading(last_component(job->output));
    ui_progress(count ? (double)done / count : 0, text);
    ui_row(1);
    if (ui_button("Cancel the export"))
        export_job_cancel(job);
}

void panel_export(editor *self, export_job *job, chooser *dialog, const window_layout *layout)
{
    if (job->running.busy)
        progress(job);
    ui_disable_begin(job->running.busy);
    picture_settings(self, job, layout);
    panel_annotations(self);
    ui_row(1);
    if (ui_button("Export a picture"))
        chooser_open(dialog, CHOOSE_PICTURE);
    ui_heading("Movie");
    movie_settings_of(self);
    const bool has_motion = settings_describe_movie(&self->doc->settings);
    if (has_motion)
        frame_range(self, job);
    ui_row(1);
    ui_disable_begin(!has_motion);
    if (ui_button("Export a movie"))
        chooser_open(dialog, CHOOSE_MOVIE);
    ui_tip(has_motion ? "As MP4, or as numbered PNGs if the name ends in .png"
                      : "Choose what moves first");
    ui_disable_end();
    ui_disable_end();
}
