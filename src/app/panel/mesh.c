// The tab for the chosen mesh.
#include "app/panel/panel.h"

#include "base/common.h"

static void place(viewer *self, scene_mesh *item)
{
    double centre[3];
    scene_mesh_centre(item, centre);
    ui_heading("Place, in LPS mm and degrees");
    bool moved = panel_lengths(self, "Centre", centre, 3);
    const bool turned = ui_numbers("Turn", item->options.turn, 3, 0.25, "%.1f");
    ui_row(3);
    if (ui_button("To cursor")) {
        slices_cursor(self, centre);
        moved = true;
    }
    ui_tip("Put its centre where you last clicked");
    if (ui_button("On slices")) {
        slices_set_cursor(self, centre, true);
        self->now.slices.shown = true;
    }
    ui_tip("Put the cursor, and with it the slices, at its centre");
    const bool resets = ui_button("Put back");
    if (moved)
        scene_mesh_place(item, centre);
    for (int i = 0; i < 3 && resets; i++)
        item->options.move[i] = item->options.turn[i] = 0;
    if (moved || turned || resets)
        edits_mesh_moved(self);
    if (*self->shown->hint)
        ui_text("To bring it in, click where it belongs and press To cursor, or correct its unit "
                "or space below.");
    else
        ui_note(
            "Drag its knobs to move it and its rings to turn it, in the picture or on a slice.");
}

static void file(viewer *self, const scene_mesh *item)
{
    static const char *const units[] = {"mm", "m", "\u00b5m", "inch", NULL};
    static const double lengths[] = {1, 1000, 0.001, 25.4};
    static const char *const spaces[] = {"LPS", "RAS", NULL};
    mesh_settings wanted = item->options;
    int unit = -1, space = (int)item->mesh->file_space;
    for (int i = 0; units[i]; i++)
        unit = wanted.scale == lengths[i] ? i : unit;
    ui_heading("File");
    const bool new_unit = panel_buttons("Unit", units, 0, &unit);
    const bool new_space = panel_buttons("Space", spaces, OPR_SPACE_LPS, &space);
    wanted.scale = new_unit ? lengths[unit] : wanted.scale;
    wanted.space = new_space ? space : wanted.space;
    const opr_mesh *mesh = item->mesh;
    ui_note("%zu %s, spanning %.3g \u00d7 %.3g \u00d7 %.3g mm",
            mesh->triangle_count ? mesh->triangle_count : mesh->vertex_count,
            mesh->triangle_count ? "triangles" : "points", mesh->high_mm[0] - mesh->low_mm[0],
            mesh->high_mm[1] - mesh->low_mm[1], mesh->high_mm[2] - mesh->low_mm[2]);
    if (new_unit || new_space)
        edits_replace_mesh(self, &wanted);
}

void panel_mesh(viewer *self)
{
    scene_mesh *item = edits_mesh(self);
    if (!item) {
        ui_note("There is no mesh. Add one, or drop it on the window.");
        return;
    }
    double rgb[3];
    scene_mesh_color(item, self->mesh, rgb);
    if (panel_color("Colour", rgb)) {
        memcpy(item->options.color, rgb, sizeof rgb);
        viewer_edited(self);
    }
    if (ui_slider("Opacity", &item->options.opacity, 0, 1, false))
        viewer_edited(self);
    if (!item->mesh->triangle_count &&
        ui_slider("Point size", &item->options.point_pixels, 1, 63, true))
        viewer_edited(self);
    place(self, item);
    if (item->options.path)
        file(self, item);
}
