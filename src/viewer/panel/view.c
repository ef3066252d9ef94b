#include "viewer/panel/view.h"

#include "base/common.h"
#include "document/readout.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/slice_tools.h"

static const double value_poll_ms = 200; // while the cursor's voxel is being read

static void cursor(editor *self)
{
    static const char *const conventions[] = {"LPS", "RAS (MNI)", NULL};
    opr_space *space = &self->doc->settings.view.coordinates;
    int convention = *space == OPR_SPACE_RAS;
    double point[3];
    char values[256];
    slices_cursor(self->doc, point);
    panel_point_heading(self, "Readout");
    if (convention_of(self->doc) && panel_buttons("Convention", conventions, 0, &convention)) {
        *space = convention ? OPR_SPACE_RAS : OPR_SPACE_LPS;
        editor_noted(self);
    }
    if (panel_point(self, "Cursor", point))
        slices_set_cursor(self, point, true);
    if (!self->doc->volume_count)
        return;
    size_t pending = 0;
    describe_values(self->doc, point, &pending, values, sizeof values);
    if (pending)
        self->out->overlay_due_ms = opr_now_ms() + value_poll_ms;
    ui_label("Value");
    ui_text("%s", values);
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
    panel_annotations(self);
    camera_buttons(self);
}
