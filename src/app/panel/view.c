// The tab for the cursor, the rulers, the annotations and the camera.
#include "app/panel/panel.h"

#include "app/viewer/probe.h"
#include "base/common.h"

static void cursor(viewer *self)
{
    double point[3], greys[2];
    char values[256];
    slices_cursor(self, point);
    if (panel_lengths(self, "Cursor", point, 3))
        slices_set_cursor(self, point, true);
    if (!self->shown->volume_count)
        return;
    const chosen_channel one = edits_channel(self, self->channel);
    probe_describe(self->shown, point, values, sizeof values);
    ui_label("Value");
    ui_text("%s", values);
    if (!self->now.slices.shown || (one.number >= 0 && scene_volume_has_ramp(one.item)))
        return;
    slices_greys(self, (int)(one.item - self->shown->volumes), greys);
    if (ui_numbers("Slice greys", greys, 2, (greys[1] - greys[0]) / 300, "%.5g") &&
        greys[0] < greys[1] && greys[0] > -FARTHEST_MM && greys[1] < FARTHEST_MM) {
        memcpy(one.item->options.slice_range, greys, sizeof greys);
        viewer_noted(self);
    }
}

static void rulers(viewer *self)
{
    number_rows *all = &self->now.view.rulers;
    if (all->count)
        ui_heading("Rulers");
    for (int i = 0; i < all->count; i++) {
        char length[48];
        describe_length(distance_between(all->rows[i], all->rows[i] + 3), length, sizeof length);
        ui_push_number(i);
        if (ui_item(length, false, 2 * ui_em()))
            slices_set_cursor(self, all->rows[i], true);
        if (ui_cross("Remove the ruler")) {
            rows_remove(all, i);
            viewer_noted(self);
        }
        ui_pop_number();
    }
}

void panel_annotations(viewer *self)
{
    view_settings *view = &self->now.view;
    bool box = view->box == TOGGLE_ON;
    ui_heading("In the window and in exports");
    ui_row(3);
    bool changed = ui_check("Marker", &view->marker);
    changed |= ui_check("Scale bar", &view->scale_bar);
    changed |= ui_check("Legend", &view->legend);
    const bool has_time = scene_frame_count(self->shown) > 1 || view->time_label;
    ui_row(has_time ? 3 : 1);
    if (ui_check("Box", &box)) {
        view->box = box ? TOGGLE_ON : TOGGLE_OFF;
        viewer_edited(self);
    }
    changed |= has_time && ui_check("Time", &view->time_label);
    ui_row(0);
    if (view->time_label)
        changed |= ui_numbers("Step, in s", &view->time_step, 1, 0.001, "%.6g");
    view->time_step = clamp(view->time_step, 0, FARTHEST_MM);
    if (changed)
        viewer_noted(self);
    if (panel_color("Ground", view->background)) {
        view->background[3] = 1;
        viewer_edited(self);
    }
}

static void camera_buttons(viewer *self)
{
    static const struct {
        const char *label;
        key_press press;
    } buttons[] = {{"Front", {GLFW_KEY_1, false, false}}, {"Left", {GLFW_KEY_3, false, false}},
                   {"Top", {GLFW_KEY_7, false, false}},   {"Back", {GLFW_KEY_1, true, false}},
                   {"Right", {GLFW_KEY_3, true, false}},  {"Bottom", {GLFW_KEY_7, true, false}},
                   {"Reset", {GLFW_KEY_R, false, false}}};
    ui_heading("Camera");
    for (size_t i = 0; i < OPR_COUNT(buttons); i++) {
        if (i % 3 == 0)
            ui_row(3);
        if (ui_button(buttons[i].label))
            keys_press(self, buttons[i].press);
    }
    if (ui_toggle("Parallel", self->eye.ortho_height > 0))
        keys_press(self, (key_press){.key = GLFW_KEY_O});
    ui_tip("Without perspective, the scale bar is true at any depth");
    if (ui_toggle("Spin", self->spinning))
        self->spinning = !self->spinning;
}

void panel_view(viewer *self)
{
    cursor(self);
    ui_note("Click to put the cursor on what you see, and twice to orbit that point.");
    rulers(self);
    panel_annotations(self);
    camera_buttons(self);
}
