#include "viewer/panel/view.h"

#include "base/common.h"
#include "document/readout.h"
#include "session/annotations.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/slice_tools.h"

static void cursor(editor *self)
{
    double point[3], greys[2];
    char values[256];
    slices_cursor(self->doc, point);
    if (panel_lengths(self, "Cursor", point, 3))
        slices_set_cursor(self, point, true);
    if (!self->doc->volume_count)
        return;
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    describe_values(self->doc, point, values, sizeof values);
    ui_label("Value");
    ui_text("%s", values);
    if (!self->doc->settings.slices.shown ||
        (one.number >= 0 && document_volume_has_ramp(one.item)))
        return;
    slices_greys(self, (int)(one.item - self->doc->volumes), greys);
    if (ui_numbers("Slice greys", greys, 2, (greys[1] - greys[0]) / 300, "%.5g") &&
        greys[0] < greys[1] && greys[0] > -FARTHEST_MM && greys[1] < FARTHEST_MM) {
        memcpy(one.item->settings.slice_range, greys, sizeof greys);
        editor_noted(self);
    }
}

static void rulers(editor *self)
{
    ruler_list *all = &self->doc->settings.view.rulers;
    if (all->count)
        ui_heading("Rulers");
    for (int i = 0; i < all->count; i++) {
        char length[48];
        describe_length(self->doc, distance_between(all->items[i].ends[0], all->items[i].ends[1]),
                        length, sizeof length);
        ui_push_number(i);
        if (ui_item(length, false, 2 * ui_em()))
            slices_set_cursor(self, all->items[i].ends[0], true);
        if (ui_cross("Remove the ruler")) {
            LIST_REMOVE(all, i);
            editor_noted(self);
        }
        ui_pop_number();
    }
}

static void camera_buttons(editor *self)
{
    static const char *const sides[] = {"Front", "Left", "Top", "Back", "Right", "Bottom"};
    static const int axes[] = {1, 0, 2};
    ui_heading("Camera");
    for (int i = 0; i < 6; i++) {
        if (i % 3 == 0)
            ui_row(3);
        if (ui_button(sides[i]))
            editor_look_along(self, axes[i % 3], i >= 3);
    }
    ui_row(3);
    if (ui_button("Reset"))
        editor_go_home(self);
    if (ui_toggle("Parallel", self->eye.ortho_height > 0))
        editor_toggle_projection(self);
    ui_tip("Without perspective, the scale bar is true at any depth");
    if (ui_toggle("Spin", self->spinning))
        self->spinning = !self->spinning;
}

void panel_view(editor *self)
{
    cursor(self);
    ui_note("Click to put the cursor on what you see, and twice to orbit that point.");
    rulers(self);
    panel_annotations(self);
    camera_buttons(self);
}
