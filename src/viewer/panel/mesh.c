#include "viewer/panel/mesh.h"

#include "base/common.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_marks.h"
#include "viewer/tools/edit_shapes.h"
#include "viewer/tools/slice_tools.h"

static void place(editor *self, document_mesh *item)
{
    double centre[3];
    document_mesh_centre(item, centre);
    panel_place_heading(self, "Place");
    bool moved = panel_lengths(self, "Centre", centre, 3);
    const bool turned = ui_numbers("Turn", item->settings.turn, 3, 0.25, "%.1f");
    ui_row(3);
    if (ui_button("To cursor")) {
        slices_cursor(self->doc, centre);
        moved = true;
    }
    ui_tip("Put its centre where you last clicked");
    if (ui_button("On slices")) {
        slices_set_cursor(self, centre, true);
        if (!layout_has_slices(self->doc->settings.slices.layout))
            slices_toggle(self);
    }
    ui_tip("Put the cursor, and with it the slices, at its centre");
    const bool resets = ui_button("Put back");
    if (moved)
        document_mesh_place(item, centre);
    for (int i = 0; i < 3 && resets; i++)
        item->settings.move[i] = item->settings.turn[i] = 0;
    if (resets) {
        item->settings.aim.is_set = item->settings.is_flipped = false;
        item->settings.slide = 0;
    }
    if (moved || turned || resets)
        edits_mesh_moved(self);
    if (*self->doc->hint)
        ui_text("To bring it in, click where it belongs and press To cursor, or correct its unit "
                "or space below.");
    else if (!item->settings.aim.is_set)
        ui_note(
            "Drag its knobs to move it and its rings to turn it, in the picture or on a slice.");
}

static void aim(editor *self, document_mesh *item, chooser *dialog)
{
    mesh_settings *own = &item->settings;
    optional_line ends = own->aim;
    panel_point_heading(self, "Along its axis");
    ui_row(2);
    if (ui_toggle("Aim", self->chosen.left_tool == TOOL_AIM))
        editor_toggle_tool(self, TOOL_AIM);
    ui_tip("Click its entry, and then the target for its tip");
    bool changed = ui_check("Other end first", &own->is_flipped);
    const bool new_entry = ends.is_set && panel_point(self, "Entry", ends.value[0]);
    if ((ends.is_set && panel_point(self, "Target", ends.value[1])) || new_entry)
        edits_aim_mesh(self, ends.value[0], ends.value[1]);
    changed |= panel_lengths(self, "Slide", &own->slide, 1);
    own->slide = clamp(own->slide, -FARTHEST_MM, FARTHEST_MM);
    if (changed)
        edits_mesh_moved(self);
    ui_row(2);
    if (ui_button("Save its transform"))
        chooser_open(dialog, CHOOSE_TRANSFORM);
    if (ui_button("Save it as placed"))
        chooser_open(dialog, CHOOSE_MESH);
}

static void file(editor *self, const document_mesh *item)
{
    static const char *const units[] = {"mm", "m", "\u00b5m", "inch", NULL};
    static const double lengths[] = {1, 1000, 0.001, 25.4};
    static const char *const spaces[] = {"LPS", "RAS", NULL};
    mesh_source wanted = item->settings.source;
    int unit = -1, space = (int)item->data->mesh.file_space;
    for (int i = 0; units[i]; i++)
        unit = item->data->scale == lengths[i] ? i : unit;
    ui_heading("File");
    const bool new_unit = panel_buttons("Unit", units, 0, &unit);
    const bool new_space = panel_buttons("Space", spaces, OPR_SPACE_LPS, &space);
    wanted.scale = new_unit ? lengths[unit] : wanted.scale;
    wanted.space = new_space ? (opr_space)space : wanted.space;
    const opr_mesh *mesh = &item->data->mesh;
    double size[3];
    char spanned[96];
    advance(mesh->high_mm, mesh->low_mm, -1, size);
    describe_lengths(self->doc, size, " \u00d7 ", spanned, sizeof spanned);
    ui_note("%zu %s, spanning %s", mesh->triangle_count ? mesh->triangle_count : mesh->vertex_count,
            mesh->triangle_count ? "triangles" : "points", spanned);
    if (new_unit || new_space)
        edits_reread_mesh(self, &wanted);
}

void panel_mesh(editor *self, chooser *dialog)
{
    document_mesh *item = edits_mesh(self);
    if (!item) {
        ui_note("There is no mesh. Add one, or drop it on the window.");
        return;
    }
    double rgb[3];
    document_mesh_color(item, self->chosen.mesh, rgb);
    if (panel_color("Colour", rgb)) {
        item->settings.color = (optional_vector){true, {rgb[0], rgb[1], rgb[2]}};
        editor_edited(self);
    }
    if (ui_slider("Opacity", &item->settings.opacity, 0, 1, false))
        editor_edited(self);
    if (!item->data->mesh.triangle_count &&
        ui_slider("Point size", &item->settings.point_pixels, 1, 63, true))
        editor_edited(self);
    place(self, item);
    aim(self, item, dialog);
    if (item->settings.source.path)
        file(self, item);
}
