#include "viewer/overlay.h"

#include "base/common.h"
#include "viewer/keys.h"
#include "viewer/text_box.h"
#include "viewer/tools/edit_marks.h"

static void describe_status(const viewer *self, text_box *box)
{
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->renderer.gl));
    const opr_gl_stats *stats = &self->times.stats;
    char mode[64];
    timings_name_mode(&self->times, self->edit.doc->settings.view.depth_mode, mode, sizeof mode);
    text_line(box, INK_DIM, "%s, depth %s, %.1f ms; H for keys", opr_backend_name(info->backend),
              mode, stats->geometry_ms + stats->depth_ms + stats->march_ms + stats->composite_ms);
}

static void describe_frame(const viewer *self, text_box *box)
{
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->renderer.gl));
    const opr_gl_stats *stats = &self->times.stats;
    char mode[64];
    timings_name_mode(&self->times, self->edit.doc->settings.view.depth_mode, mode, sizeof mode);
    text_line(box, INK_ACCENT, "%s: %s", opr_backend_name(info->backend), info->device);
    text_line(box, INK_ACCENT, "depth mode %s", mode);
    if (self->times.rate.per_second > 0)
        text_line(box, INK_PLAIN, "%-9s %8.1f", "frames/s", self->times.rate.per_second);
    else
        text_line(box, INK_PLAIN, "%-9s %8s", "frames/s", "-");
    text_line(box, INK_PLAIN, "%-9s %8.2f ms", "geometry", stats->geometry_ms);
    text_line(box, INK_PLAIN, "%-9s %8.2f ms", "depth", stats->depth_ms);
    text_line(box, INK_PLAIN, "%-9s %8.2f ms", "march", stats->march_ms);
    text_line(box, INK_PLAIN, "%-9s %8.2f ms", "composite", stats->composite_ms);
    text_line(box, INK_DIM, "%s%s, %d sample%s", stats->depth_format,
              stats->reversed_z ? " reversed" : "", stats->msaa_samples ? stats->msaa_samples : 1,
              stats->msaa_samples ? "s" : "");
    char size[32] = "";
    if (self->times.downscale > 1)
        snprintf(size, sizeof size, " at 1/%d", self->times.downscale);
    const layout_pane frame = first_frame(&self->layout);
    text_line(box, INK_DIM, "%dx%d%s, H for keys", frame.width, frame.height, size);
}

static void describe_notices(const viewer *self, text_box *box)
{
    double range[2];
    const draw_request frame = viewer_request(self);
    diagnostic_range(&frame, range);
    if (self->edit.doc->settings.view.display == OPR_DISPLAY_DEPTH) {
        char ends[2][48];
        for (int i = 0; i < 2; i++)
            describe_length(self->edit.doc, range[i], ends[i], sizeof ends[i]);
        text_line(box, INK_ACCENT, "Eye distance: white is %s, black %s or more", ends[0], ends[1]);
    }
    if (self->edit.doc->settings.view.display == OPR_DISPLAY_SAMPLES)
        text_line(box, INK_ACCENT,
                  "Samples per pixel: black is 0, red %.0f, yellow %.0f, white %.0f or more",
                  range[1] / 3, range[1] * 2 / 3, range[1]);
    const opr_render_stats *march = &self->times.march;
    char levels[48];
    describe_levels(march, levels, sizeof levels);
    if (march->coarseness)
        text_line(box, INK_ACCENT, "Refining from 1 voxel in %d a side", march->coarseness);
    else if (march->coarsest_level && self->show_status)
        text_line(box, INK_DIM, "Showing %s of the pyramid", levels);
    if (self->show_timings && *self->renderer.warning)
        text_line(box, INK_WARNING, "OpenGL: %s", self->renderer.warning);
    // After a drop the hint is the message too.
    char hint[MESSAGE_BYTES];
    spell_options(self->edit.doc->hint, hint);
    if (self->show_status && *hint && strcmp(hint, self->out.message) != 0)
        text_line(box, INK_WARNING, "%s", hint);
    if (self->files.queue.loading.busy && files_are_opening(&self->files))
        text_line_of_loading(box, self->files.queue.waiting->path, self->files.percent_shown);
    if (self->edit.chosen.left_tool == TOOL_CONTRAST)
        text_line(box, INK_ACCENT,
                  "Drag sideways for the window and upwards for the level; with Ctrl, for opacity. "
                  "Esc ends it.");
    if (self->edit.chosen.left_tool == TOOL_SCISSORS)
        text_line(box, INK_ACCENT, "Drag round what is to %s. Esc ends it.",
                  self->edit.chosen.scissors_keep ? "stay" : "be hidden");
    if (edits_prompt(&self->edit))
        text_line(box, INK_ACCENT, "Click %s, in the 3D view or on a slice. Esc ends it.",
                  edits_prompt(&self->edit));
    if (*self->out.message)
        text_line(box, self->out.message_ink, "%s", self->out.message);
}

// Draws it and empties it. `across` and `down` run from 0 to 1 over the area.
static void draw_text_box(const window_layout *layout, text_box *box, ui_rect area, double across,
                          double down)
{
    ui_draw_text_box(
        box->lines, box->count,
        (ui_placement){layout->width, layout->height, layout->scale, area, across, down});
    box->count = 0;
}

static void annotate_scene(viewer *self, ui_rect visible)
{
    const layout_pane frame = first_frame(&self->layout);
    const int hidden = (int)visible.left - frame.left;
    const page on = {.doc = self->edit.doc,
                     .eye = &self->edit.eye,
                     .axis = PANE_3D,
                     .width = frame.width,
                     .height = frame.height,
                     .cropped = {hidden, frame.width - (int)visible.width - hidden},
                     .em = picture_em(&self->layout),
                     .spheres = editor_captions(&self->edit)};
    opr_error err;
    feedback_check(
        &self->out,
        annotation_layer_draw(&self->annotations, on, (int[]){frame.left, frame.bottom}, &err),
        &err);
    glViewport(0, 0, self->layout.width, self->layout.height);
}

// The notices come last, so that no slice hides them. They keep clear of the scale bar.
void overlay_draw(viewer *self)
{
    static text_box box; // too large for the stack
    const bool only_camera_moved = !self->out.overlay_is_stale;
    self->out.overlay_is_stale = false;
    pane all[MAX_PANES];
    panes_list(&self->layout, all);
    ui_rect area = all->visible;
    if (all->axis == PANE_3D) {
        annotate_scene(self, area);
        if (self->show_timings || self->show_status)
            (self->show_timings ? describe_frame : describe_status)(self, &box);
        draw_text_box(&self->layout, &box, area, 0, 0);
    }

    panel_draw(&self->side, only_camera_moved);

    if (shows_scale_bar(&self->edit.doc->settings))
        area.height -= (PAGE_MARGIN + 1.6) * picture_em(&self->layout);
    if (self->show_help)
        keys_describe(&box);
    draw_text_box(&self->layout, &box, free_area(&self->layout), 1, 0);
    describe_notices(self, &box);
    draw_text_box(&self->layout, &box, area, 0, 1);
}
