// The on-screen display.
#include "app/panel/panel.h"

#include "base/common.h"

void overlay_tell(viewer *self, ink color, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->message, sizeof self->message, format, arguments);
    va_end(arguments);
    self->message_ink = color;
    self->message_until_ms = opr_now_ms() + (color == INK_WARNING ? 10000 : 2500);
    self->overlay_changed = true;
    if (color == INK_WARNING)
        say("%s", self->message);
}

void overlay_tell_saved(viewer *self, const char *path, opr_status status, const opr_error *err)
{
    if (status == OPR_OK) {
        say("saved %s", path);
        overlay_tell(self, INK_PLAIN, "Saved %s", path);
    } else {
        overlay_tell(self, INK_WARNING, "%s", err->message);
    }
}

bool overlay_check(viewer *self, opr_status status, const opr_error *err)
{
    if (status != OPR_OK && strcmp(err->message, self->message) != 0)
        overlay_tell(self, INK_WARNING, "%s", err->message);
    return status == OPR_OK;
}

void overlay_name_mode(const viewer *self, char *name, size_t size)
{
    const opr_depth_mode asked = (opr_depth_mode)self->now.view.depth_mode;
    const opr_depth_mode used = self->stats.depth_mode;
    const char *remark = asked == OPR_DEPTH_MODE_AUTO ? " (auto)" : " (fallback)";
    snprintf(name, size, "%s%s", opr_depth_mode_name(used), used == asked ? "" : remark);
}

static void describe_frame(const viewer *self, text_panel *panel)
{
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->set.gl));
    const opr_gl_stats *stats = &self->stats;
    char mode[64];
    overlay_name_mode(self, mode, sizeof mode);
    text_line(panel, INK_ACCENT, "%s: %s", opr_backend_name(info->backend), info->device);
    text_line(panel, INK_ACCENT, "depth mode %s", mode);
    if (self->rate.per_second > 0)
        text_line(panel, INK_PLAIN, "%-9s %8.1f", "frames/s", self->rate.per_second);
    else
        text_line(panel, INK_PLAIN, "%-9s %8s", "frames/s", "-");
    text_line(panel, INK_PLAIN, "%-9s %8.2f ms", "geometry", stats->geometry_ms);
    text_line(panel, INK_PLAIN, "%-9s %8.2f ms", "depth", stats->depth_ms);
    text_line(panel, INK_PLAIN, "%-9s %8.2f ms", "march", stats->march_ms);
    text_line(panel, INK_PLAIN, "%-9s %8.2f ms", "composite", stats->composite_ms);
    text_line(panel, INK_DIM, "%s%s, %d sample%s", stats->depth_format,
              stats->reversed_z ? " reversed" : "", stats->msaa_samples ? stats->msaa_samples : 1,
              stats->msaa_samples ? "s" : "");
    char size[32] = "";
    if (self->downscale > 1)
        snprintf(size, sizeof size, " at 1/%d", self->downscale);
    text_line(panel, INK_DIM, "%dx%d%s, H for keys", self->width, self->height, size);
}

void overlay_describe_load(text_panel *panel, const char *path, int percent)
{
    text_line(panel, INK_ACCENT, "Loading %s: %d%% (Esc cancels)", path, percent);
}

static void describe_notices(const viewer *self, text_panel *panel)
{
    double range[2];
    const shot frame = viewer_shot(self);
    stage_display_range(&frame, range);
    if (self->now.view.display == OPR_DISPLAY_DEPTH)
        text_line(panel, INK_ACCENT, "Eye distance: white is %.4g mm, black %.4g mm or more",
                  range[0], range[1]);
    if (self->now.view.display == OPR_DISPLAY_SAMPLES)
        text_line(panel, INK_ACCENT,
                  "Samples per pixel: black is 0, red %.0f, yellow %.0f, white %.0f or more",
                  range[1] / 3, range[1] * 2 / 3, range[1]);
    if (self->coarseness)
        text_line(panel, INK_ACCENT, "Coarse level, 1 voxel in %d a side; refining once still",
                  self->coarseness);
    if (self->show_overlay && *self->set.warning)
        text_line(panel, INK_WARNING, "OpenGL: %s", self->set.warning);
    // After a drop the hint is the message too.
    const char *hint = self->shown->hint;
    if (self->show_overlay && *hint && strcmp(hint, self->message) != 0)
        text_line(panel, INK_WARNING, "%s", hint);
    if (self->files.loading.busy && opener_is_busy(self))
        overlay_describe_load(panel, self->files.waiting->path, self->files.percent_shown);
    if (self->left_tool == TOOL_CONTRAST)
        text_line(panel, INK_ACCENT,
                  "Drag sideways for the window and upwards for the level; with Ctrl, for opacity. "
                  "Esc ends it.");
    if (self->left_tool == TOOL_RULER)
        text_line(panel, INK_ACCENT,
                  "Click the ruler's %s end, in the picture or on a slice. Esc ends it.",
                  self->has_ruler_start ? "second" : "first");
    if (*self->message)
        text_line(panel, self->message_ink, "%s", self->message);
}

static void begin_text(viewer *self)
{
    const ui_rect area = free_area(self);
    text_begin(&self->text, self->width, self->height, self->scale);
    self->text.left = (int)area.left;
    self->text.right = (int)(area.left + area.width);
}

// The notices come last, so that no slice hides them.
void overlay_draw(viewer *self)
{
    static text_panel panel; // too large for the stack
    const ui_rect area = free_area(self);
    const int shift = picture_shift(self);
    const bool only_camera_moved = !self->overlay_changed;
    self->overlay_changed = false;
    shot frame = viewer_shot(self);
    frame.cropped[0] = (int)area.left - shift;
    frame.cropped[1] = self->width - (int)area.width - frame.cropped[0];
    opr_error err;
    overlay_check(self, annotator_draw(&self->notes, &frame, shift, &err), &err);

    begin_text(self);
    panel.count = 0;
    if (self->show_overlay)
        describe_frame(self, &panel);
    text_add_panel(&self->text, &panel, TEXT_TOP_LEFT);
    text_draw(&self->text);

    panel_draw(self, only_camera_moved);

    begin_text(self);
    panel.count = 0;
    if (self->show_help)
        keys_describe(&panel);
    text_add_panel(&self->text, &panel, TEXT_TOP_RIGHT);
    panel.count = 0;
    describe_notices(self, &panel);
    text_add_panel(&self->text, &panel, TEXT_BOTTOM_LEFT);
    text_draw(&self->text);
}
