#include "app/panel/panel.h"

#include "util/common.h"

static void toolbar(viewer *self)
{
    ui_row(5);
    if (ui_button("Open"))
        chooser_open(self, CHOOSE_TO_OPEN);
    ui_tip("A volume in place of these, or a saved scene (Ctrl+O). Files can be dropped too.");
    if (ui_button("Add"))
        chooser_open(self, CHOOSE_TO_ADD);
    ui_tip("A mesh, another volume or a transfer function (Ctrl+Shift+O)");
    if (ui_button("Save"))
        keys_save(self, (key_press){0});
    ui_tip("The whole scene (Ctrl+S; with Shift, under a new name)");
    for (int direction = -1; direction <= 1; direction += 2) {
        ui_disable_begin(!history_can_step(&self->edits, direction));
        if (ui_button(direction < 0 ? "Undo" : "Redo"))
            history_step(self, direction);
        ui_disable_end();
    }
    ui_row(3);
    if (ui_toggle("Slices", self->now.slices.shown))
        self->now.slices.shown = !self->now.slices.shown;
    ui_tip("Three slices through the cursor (Y). The wheel steps through them.");
    if (ui_toggle("Contrast", self->left_tool == TOOL_CONTRAST))
        viewer_toggle_tool(self, TOOL_CONTRAST);
    ui_tip("Drag window and level, in the picture or on a slice (W)");
    if (ui_toggle("Ruler", self->left_tool == TOOL_RULER))
        viewer_toggle_tool(self, TOOL_RULER);
    ui_tip("Measure between two clicks (U)");
}

static void time_points(viewer *self)
{
    const int count = scene_frame_count(self->shown);
    int frame = playback_position(self);
    if (count == 1)
        return;
    if (ui_toggle(self->player.playing ? "Pause" : "Play", self->player.playing))
        self->player.playing = !self->player.playing;
    ui_same_line();
    if (ui_whole_slider("Time point", &frame, 0, count - 1))
        playback_seek(&self->player, frame);
}

static void side_panel(viewer *self)
{
    static const char *const names[] = {"Look", "Cut", "Mesh", "View", "Export", "Speed", NULL};
    static panel_part *const parts[TAB_COUNT] = {panel_look, panel_cut,    panel_mesh,
                                                 panel_view, panel_export, panel_speed};
    ui_window_begin("Panel", (ui_rect){0, 0, panel_width(self), self->height}, false);
    ui_disable_begin(self->dialog.wanted);
    toolbar(self);
    panel_items(self);
    time_points(self);
    int chosen = (int)self->open_tab;
    if (panel_buttons(NULL, names, 0, &chosen))
        self->open_tab = (tab)chosen;
    ui_part_begin(names[chosen], 0, false);
    parts[chosen](self);
    ui_part_end();
    ui_disable_end();
    ui_window_end();
}

void panel_build(viewer *self, double time_ms)
{
    const double start_ms = timings_clock_ms();
    layout_begin();
    ui_begin_frame(self->width, self->height, self->scale, time_ms);
    if (self->show_panel)
        side_panel(self);
    if (self->dialog.wanted)
        panel_dialog(self);
    pane all[MAX_PANES];
    for (int i = 0, count = panes_list(self, all); i < count; i++) {
        ui_clip_begin(all[i].visible);
        if (all[i].axis >= 0)
            slice_paint(self, &all[i]);
        handles_paint(self, &all[i]);
        ui_clip_end();
    }
    ui_end_frame();
    self->times.panel_so_far += timings_clock_ms() - start_ms;
}

void panel_draw(viewer *self)
{
    panel_build(self, opr_now_ms());
    const double start_ms = timings_clock_ms();
    slices_refresh(self);
    ui_draw();
    self->times.panel_so_far += timings_clock_ms() - start_ms;
    timings_count_panel(&self->times);
}
