#include "viewer/overlay.h"

#include "base/common.h"
#include "viewer/keys.h"
#include "viewer/text_box.h"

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
    text_line(box, INK_DIM, "%dx%d%s, H for keys", self->layout.width, self->layout.height, size);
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
    if (self->times.coarseness)
        text_line(box, INK_ACCENT, "Coarse level, 1 voxel in %d a side; refining once still",
                  self->times.coarseness);
    if (self->show_timings && *self->renderer.warning)
        text_line(box, INK_WARNING, "OpenGL: %s", self->renderer.warning);
    // After a drop the hint is the message too.
    char hint[MESSAGE_BYTES];
    spell_options(self->edit.doc->hint, hint);
    if (self->show_timings && *hint && strcmp(hint, self->out.message) != 0)
        text_line(box, INK_WARNING, "%s", hint);
    if (self->files.queue.loading.busy && files_are_opening(&self->files))
        text_line_of_loading(box, self->files.queue.waiting->path, self->files.percent_shown);
    if (self->edit.chosen.left_tool == TOOL_CONTRAST)
        text_line(box, INK_ACCENT,
                  "Drag sideways for the window and upwards for the level; with Ctrl, for opacity. "
                  "Esc ends it.");
    if (self->edit.chosen.left_tool == TOOL_RULER)
        text_line(box, INK_ACCENT,
                  "Click the ruler's %s end, in the picture or on a slice. Esc ends it.",
                  self->edit.chosen.has_ruler_start ? "second" : "first");
    if (*self->out.message)
        text_line(box, self->out.message_ink, "%s", self->out.message);
}

// Draws it and empties it. `across` and `down` run from 0 to 1 over the part that no panel covers.
static void draw_text_box(const window_layout *layout, text_box *box, double across, double down)
{
    ui_draw_text_box(box->lines, box->count,
                     (ui_placement){layout->width, layout->height, layout->scale, free_area(layout),
                                    across, down});
    box->count = 0;
}

// The notices come last, so that no slice hides them.
void overlay_draw(viewer *self)
{
    static text_box box; // too large for the stack
    const ui_rect area = free_area(&self->layout);
    const int shift = picture_shift(&self->layout);
    const bool only_camera_moved = !self->out.overlay_is_stale;
    self->out.overlay_is_stale = false;
    draw_request frame = viewer_request(self);
    frame.cropped[0] = (int)area.left - shift;
    frame.cropped[1] = self->layout.width - (int)area.width - frame.cropped[0];
    opr_error err;
    feedback_check(&self->out, annotation_layer_draw(&self->annotations, &frame, shift, &err),
                   &err);

    if (self->show_timings)
        describe_frame(self, &box);
    draw_text_box(&self->layout, &box, 0, 0);

    panel_draw(&self->side, only_camera_moved);

    if (self->show_help)
        keys_describe(&box);
    draw_text_box(&self->layout, &box, 1, 0);
    describe_notices(self, &box);
    draw_text_box(&self->layout, &box, 0, 1);
}
