#include "viewer/panel/panel.h"

#include "base/common.h"
#include "viewer/panel/cut.h"
#include "viewer/panel/data.h"
#include "viewer/panel/dialog.h"
#include "viewer/panel/export.h"
#include "viewer/panel/fields.h"
#include "viewer/panel/items.h"
#include "viewer/panel/measure.h"
#include "viewer/panel/mesh.h"
#include "viewer/panel/property.h"
#include "viewer/panel/question.h"
#include "viewer/panel/slicing.h"
#include "viewer/panel/speed.h"
#include "viewer/panel/view.h"
#include "viewer/panel/widget_list.h"
#include "viewer/tools/slice_tools.h"

static void toolbar(panel *self)
{
    ui_row(5);
    if (ui_button("Open"))
        chooser_open(&self->files->dialog, CHOOSE_TO_OPEN);
    ui_tip("A volume in place of these, or a saved scene (Ctrl+O). Files can be dropped too.");
    if (ui_button("Add"))
        chooser_open(&self->files->dialog, CHOOSE_TO_ADD);
    ui_tip("A mesh, another volume or a transfer function (Ctrl+Shift+O)");
    if (ui_button("Save"))
        saving_save(&self->files->save);
    ui_tip("The whole scene (Ctrl+S; with Shift, under a new name)");
    for (int direction = -1; direction <= 1; direction += 2) {
        ui_disable_begin(!history_can_step(&self->edit->edits, direction));
        if (ui_button(direction < 0 ? "Undo" : "Redo"))
            editor_step(self->edit, direction);
        ui_disable_end();
    }
    ui_row(3);
    if (ui_toggle("Slices", layout_has_slices(self->edit->doc->settings.slices.layout)))
        slices_toggle(self->edit);
    ui_tip("Three slices through the cursor (Y). The wheel steps through them.");
    if (ui_toggle("Contrast", self->edit->chosen.left_tool == TOOL_CONTRAST))
        editor_toggle_tool(self->edit, TOOL_CONTRAST);
    ui_tip("Drag window and level, in the picture or on a slice (W)");
    if (ui_toggle("Ruler", self->edit->chosen.left_tool == TOOL_RULER))
        editor_toggle_tool(self->edit, TOOL_RULER);
    ui_tip("Measure between two clicks (U)");
}

static void time_points(panel *self)
{
    const int count = document_frame_count(self->edit->doc);
    int frame = playback_position(self->player, self->edit->doc);
    if (count == 1)
        return;
    if (ui_toggle(self->player->playing ? "Pause" : "Play", self->player->playing))
        self->player->playing = !self->player->playing;
    ui_same_line();
    if (ui_whole_slider("Time point", &frame, 0, count - 1))
        playback_seek(self->player, frame);
}

static void build_tab(panel *self)
{
    editor *edit = self->edit;
    switch (edit->chosen.open_tab) {
    case TAB_PROPERTY:
        panel_property(edit, &self->files->dialog);
        break;
    case TAB_DATA:
        panel_data(edit, &self->labels, &self->files->dialog);
        break;
    case TAB_SLICE:
        panel_slicing(edit);
        break;
    case TAB_MEASURE:
        panel_measure(edit, &self->files->dialog);
        break;
    case TAB_CUT:
        panel_cut(edit);
        break;
    case TAB_MESH:
        panel_mesh(edit, &self->files->dialog);
        break;
    case TAB_VIEW:
        panel_view(edit);
        break;
    case TAB_EXPORT:
        panel_export(edit, &self->files->job, &self->files->dialog, self->layout);
        break;
    case TAB_SPEED:
        panel_speed(edit, self->renderer, self->times, self->show_timings);
        break;
    }
}

static void side_panel(panel *self)
{
    static const char *const rows[2][6] = {{"Look", "Data", "Slice", "Cut", "Mesh"},
                                           {"Measure", "View", "Export", "Speed"}};
    ui_window_begin("Panel", (ui_rect){0, 0, panel_width(self->layout), self->layout->height},
                    false);
    ui_disable_begin(files_are_modal(self->files));
    toolbar(self);
    panel_items(self->edit, self->files->queue.count > 0);
    time_points(self);
    int chosen = (int)self->edit->chosen.open_tab;
    panel_buttons(NULL, rows[0], TAB_PROPERTY, &chosen);
    panel_buttons(NULL, rows[1], TAB_MEASURE, &chosen);
    self->edit->chosen.open_tab = (tab)chosen;
    ui_part_begin(rows[chosen / TAB_MEASURE][chosen % TAB_MEASURE], 0, false);
    build_tab(self);
    ui_part_end();
    ui_disable_end();
    ui_window_end();
}

void panel_build(panel *self, double time_ms)
{
    const double start_ms = timings_clock_ms();
    widget_list_begin();
    ui_begin_frame(self->layout->width, self->layout->height, self->layout->scale, time_ms);
    if (self->layout->show_panel)
        side_panel(self);
    if (files_are_modal(self->files))
        widget_list_begin(); // nothing behind a dialog can be clicked
    if (self->files->dialog.wanted)
        panel_dialog(self->files);
    else if (self->files->save.asking)
        panel_question(&self->files->save, self->layout);
    else if (files_offer_recovery(self->files))
        panel_recovery(self->files);
    pane all[MAX_PANES];
    for (int i = 0, count = panes_list(self->layout, all); i < count; i++) {
        ui_clip_begin(all[i].visible);
        if (all[i].axis >= 0)
            slice_paint(&self->sections, self->layout, &all[i]);
        const bool has_marks = handles_paint(self->edit, self->layout, &all[i], self->grip);
        if (i == 0)
            self->moves = has_marks || all[i].axis >= 0 || files_are_modal(self->files) ||
                          files_offer_recovery(self->files) || ui_wants_pointer() ||
                          (self->layout->show_panel && self->edit->chosen.open_tab == TAB_SPEED);
        ui_clip_end();
    }
    lasso_paint(self->outline);
    ui_end_frame();
    self->times->panel_so_far += timings_clock_ms() - start_ms;
}

static void copy_rect(const window_layout *layout, ui_rect r)
{
    const int left = (int)r.left, right = (int)(r.left + r.width);
    const int top = layout->height - (int)r.top, bottom = top - (int)r.height;
    glBlitFramebuffer(left, bottom, right, top, left, bottom, right, top, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
}

static void copy_sides(const panel *self, GLuint from, GLuint to)
{
    const window_layout *layout = self->layout;
    pane all[MAX_PANES];
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    copy_rect(layout, (ui_rect){0, 0, panel_width(layout), layout->height});
    for (int i = panes_list(layout, all) - 1; i > 0; i--)
        copy_rect(layout, all[i].frame);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

// While only the camera moves, the panel and the slices are copied from the frame before.
void panel_draw(panel *self, bool only_camera_moved)
{
    const bool is_still =
        only_camera_moved && !self->moves && self->sides_revision == self->edit->revision;
    const bool is_kept = is_still && self->has_sides && self->sides.width == self->layout->width &&
                         self->sides.height == self->layout->height;
    if (!is_kept)
        panel_build(self, opr_now_ms());
    // Dear ImGui hides a new prompt until it has measured it, and one may come without any event.
    for (int i = 0; i < 2 && (self->files->save.asking || files_offer_recovery(self->files)); i++)
        panel_build(self, opr_now_ms());
    const double start_ms = timings_clock_ms();
    if (is_kept) {
        copy_sides(self, self->sides.framebuffer, 0);
    } else {
        slices_refresh(&self->sections, self->edit, self->layout);
        ui_draw();
        self->sides_revision = self->edit->revision;
        self->has_sides = is_still && picture_is_covered(self->layout) &&
                          canvas_resize(&self->sides, self->layout->width, self->layout->height, 0,
                                        0, NULL) == OPR_OK;
        if (self->has_sides)
            copy_sides(self, 0, self->sides.framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    self->times->panel_so_far += timings_clock_ms() - start_ms;
    timings_count_panel(self->times);
}

void panel_release(panel *self)
{
    label_table_release(&self->labels);
    slices_release(&self->sections);
    canvas_release(&self->sides);
}
