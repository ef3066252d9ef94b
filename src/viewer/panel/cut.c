#include "viewer/panel/cut.h"

#include "base/common.h"
#include "viewer/panel/fields.h"
#include "viewer/state/panes.h"
#include "viewer/tools/edit_property.h"
#include "viewer/tools/edit_shapes.h"

static void crop_box(editor *self)
{
    static const char *const labels[3] = {"x, R to L", "y, A to P", "z, I to S"};
    const bounds box = edits_crop(self);
    for (int axis = 0; axis < 3; axis++) {
        double ends[2] = {box.low[axis], box.high[axis]};
        if (!panel_lengths(self, labels[axis], ends, 2))
            continue;
        const bool is_high = ends[1] != box.high[axis];
        edits_set_crop_face(self, axis + 3 * is_high, ends[is_high]);
    }
    optional_box *crop = &edits_cuts(self)->crop;
    ui_label("");
    ui_row(1);
    ui_disable_begin(!crop->is_set);
    if (ui_button("Show all again")) {
        crop->is_set = false;
        editor_edited(self);
    }
    ui_disable_end();
    ui_note("Drag the knobs on its faces, in the picture or on a slice.");
}

static void clip_plane(editor *self)
{
    const opr_clip_plane *plane = edits_plane(self);
    double normal[3] = {plane->normal[0], plane->normal[1], plane->normal[2]}, through[3];
    double offset = -plane->offset / normalize(normal);
    bounds_centre(edits_crop(self), through);
    advance(through, normal, offset - dot(normal, through), through);
    if (ui_numbers("Normal", normal, 3, 0.005, "%.3f"))
        edits_set_plane(self, normal, through);
    if (panel_lengths(self, "Offset", &offset, 1)) {
        advance((double[3]){0}, normal, offset, through);
        edits_set_plane(self, normal, through);
    }
    ui_label("");
    ui_row(1);
    if (ui_button("Keep the other side"))
        edits_set_plane(self, (double[]){-normal[0], -normal[1], -normal[2]}, through);
    ui_note("Drag its middle knob to move it, and those on its edges to tilt it.");
}

// A new plane goes through the cursor, and takes away the side that faces the eye.
static void new_planes(editor *self)
{
    static const char *const names[4] = {"x", "y", "z", "Facing"};
    ui_label("New plane");
    ui_row(4);
    for (int i = 0; i < 4; i++) {
        double normal[3], cursor[3];
        if (!ui_button(names[i]))
            continue;
        const double *towards = i < 3 ? world_axes[i] : self->eye.back;
        advance((double[3]){0}, towards, dot(towards, self->eye.back) > 0 ? -1 : 1, normal);
        slices_cursor(self->doc, cursor);
        edits_add_plane(self, normal, cursor);
    }
}

static void scissors(editor *self)
{
    document_volume *item = editor_channel(self, self->chosen.channel).item;
    selection *chosen = &self->chosen;
    ui_heading("Scissors");
    ui_row(3);
    for (int keeps = 0; keeps < 2; keeps++) {
        const bool is_held = chosen->left_tool == TOOL_SCISSORS && chosen->scissors_keep == keeps;
        if (ui_toggle(keeps ? "Keep inside" : "Hide inside", is_held)) {
            chosen->left_tool = is_held ? TOOL_ORBIT : TOOL_SCISSORS;
            chosen->scissors_keep = keeps;
        }
        ui_tip("Draw round a part of the chosen volume, in the 3D view or on a slice");
    }
    ui_disable_begin(!scissors_have_cut(&item->settings.scissors));
    if (ui_button("Mend all")) {
        volume_settings wanted = item->settings;
        wanted.scissors = default_volume_settings.scissors;
        edits_set_options(self, item, &wanted);
    }
    ui_disable_end();
}

void panel_cut(editor *self)
{
    const document *doc = self->doc;
    if (!doc->volume_count) {
        ui_note("There is no volume to cut.");
        return;
    }
    if (doc->volume_count > 1 || self->chosen.own_cuts || doc->volumes->settings.cuts.crop.is_set ||
        doc->volumes->settings.cuts.planes.count)
        ui_check("Cut the chosen volume only", &self->chosen.own_cuts);
    plane_list *planes = &edits_cuts(self)->planes;
    if (ui_item("Crop box", !edits_plane(self), 2 * ui_em()))
        self->chosen.plane = -1;
    for (int i = 0; i < planes->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Clip plane %d", i + 1);
        ui_push_number(i);
        if (ui_item(name, self->chosen.plane == i, 2 * ui_em()))
            self->chosen.plane = i;
        if (ui_cross("Remove the plane")) {
            LIST_REMOVE(planes, i);
            editor_edited(self);
        }
        ui_pop_number();
    }
    new_planes(self);
    panel_place_heading(self, edits_plane(self) ? "Plane" : "Box");
    (edits_plane(self) ? clip_plane : crop_box)(self);
    scissors(self);
}
