#include "app/panel/panel.h"

#include "base/common.h"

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
        saving_save(self);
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
    ui_disable_begin(viewer_is_modal(self));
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
    if (viewer_is_modal(self))
        layout_begin(); // nothing behind a dialog can be clicked
    if (self->dialog.wanted)
        panel_dialog(self);
    else if (self->save.asking)
        panel_question(self);
    else if (recovery_is_offered(self))
        panel_recovery(self);
    pane all[MAX_PANES];
    for (int i = 0, count = panes_list(self, all); i < count; i++) {
        ui_clip_begin(all[i].visible);
        if (all[i].axis >= 0)
            slice_paint(self, &all[i]);
        const bool has_marks = handles_paint(self, &all[i]);
        if (i == 0)
            self->panel_moves = has_marks || all[i].axis >= 0 || viewer_is_modal(self) ||
                                recovery_is_offered(self) || ui_wants_pointer() ||
                                (self->show_panel && self->open_tab == TAB_SPEED);
        ui_clip_end();
    }
    ui_end_frame();
    self->times.panel_so_far += timings_clock_ms() - start_ms;
}

static void copy_sides(const viewer *self, GLuint from, GLuint to)
{
    const ui_rect area = free_area(self);
    const int edges[2][2] = {{0, (int)area.left}, {(int)(area.left + area.width), self->width}};
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    for (int i = 0; i < 2; i++)
        glBlitFramebuffer(edges[i][0], 0, edges[i][1], self->height, edges[i][0], 0, edges[i][1],
                          self->height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

// While only the camera moves, the panel and the slices are copied from the frame before.
void panel_draw(viewer *self, bool only_camera_moved)
{
    const bool is_still =
        only_camera_moved && !self->panel_moves && self->sides_revision == self->revision;
    const bool is_kept = is_still && self->has_sides && self->sides.width == self->width &&
                         self->sides.height == self->height;
    if (!is_kept)
        panel_build(self, opr_now_ms());
    // Dear ImGui hides a new prompt until it has measured it, and one may come without any event.
    for (int i = 0; i < 2 && (self->save.asking || recovery_is_offered(self)); i++)
        panel_build(self, opr_now_ms());
    const double start_ms = timings_clock_ms();
    if (is_kept) {
        copy_sides(self, self->sides.framebuffer, 0);
    } else {
        slices_refresh(self);
        ui_draw();
        self->sides_revision = self->revision;
        self->has_sides =
            is_still && free_area(self).width < self->width &&
            canvas_resize(&self->sides, self->width, self->height, 0, 0, NULL) == OPR_OK;
        if (self->has_sides)
            copy_sides(self, 0, self->sides.framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    self->times.panel_so_far += timings_clock_ms() - start_ms;
    timings_count_panel(&self->times);
}
