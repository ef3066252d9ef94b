// The tab for how the chosen volume and channel look.
#include "app/panel/panel.h"

#include "app/paths.h"
#include "base/common.h"

static void source_menus(viewer *self, scene_volume *item)
{
    const look_source now = item->options.look;
    const char *name = now.file ? last_component(now.file) : now.preset;
    if (ui_menu_begin("Preset", name ? name : scene_volume_has_ramp(item) ? "none" : "automatic")) {
        if (ui_item("automatic", !look_is_chosen(&item->options), 0))
            edits_set_look(self, item, (look_source){0});
        for (size_t i = 0; opr_preset_at(i); i++) {
            const opr_preset *preset = opr_preset_at(i);
            if (ui_item(preset->name, preset->name == now.preset, 0))
                edits_set_look(self, item, (look_source){.preset = preset->name});
            ui_tip(preset->summary);
        }
        ui_menu_end();
    }
    if (ui_menu_begin("Colour map", now.colormap ? now.colormap : "none")) {
        for (size_t i = 0; opr_colormap_at(i); i++) {
            const opr_colormap *map = opr_colormap_at(i);
            if (ui_item(map->name, map->name == now.colormap, 0))
                edits_set_look(self, item, (look_source){.colormap = map->name});
            ui_tip(map->summary);
        }
        ui_menu_end();
    }
}

static void values(viewer *self)
{
    const chosen_channel one = edits_channel(self, self->channel);
    const opr_transfer_params *look = opr_transfer_describe(one.transfer);
    bool logarithmic = look->logarithmic;
    double span[2];
    look_span(look, span);
    if (ui_numbers("Range", span, 2, (span[1] - span[0]) / 300, "%.5g"))
        edits_set_span(self, span);
    ui_label("");
    ui_row(3);
    if (ui_button("Fit"))
        edits_refit(self);
    ui_tip("Discard the edits, and fit the look to the values of this time point");
    ui_disable_begin(!one.item->fitted_mode);
    if (ui_toggle("Log", logarithmic))
        edits_set_logarithmic(self, !logarithmic);
    ui_tip("Spread a colour or colour map logarithmically");
    ui_disable_end();
    if (ui_button("Save as"))
        chooser_open(self, CHOOSE_LOOK);
    ui_tip("Save this function as 3D Slicer's .vp.json");
}

// Until one is set, the function chooses a surface.
static bool surfaces(const opr_transfer_params *look, number_rows *rows)
{
    double span[2];
    look_span(look, span);
    *rows = (number_rows){.count = (int)look->isosurface_count};
    bool changed = false;
    for (int i = 0; i < rows->count; i++) {
        double *row = rows->rows[i], opacity = 1 - look->isosurfaces[i].transparency;
        row[0] = look->isosurfaces[i].value;
        ui_push_number(i);
        changed |= ui_numbers("Surface at", row, 1, (span[1] - span[0]) / 300, "%.5g");
        changed |= ui_slider("Its opacity", &opacity, 0, 1, false);
        ui_pop_number();
        row[0] = clamp(row[0], -FARTHEST_MM, FARTHEST_MM);
        row[1] = opacity;
    }
    ui_label("");
    ui_row(2);
    if (ui_button("One more") && rows->count < OPR_MAX_ISOSURFACES) {
        const double last = *rows->rows[rows->count - 1];
        memcpy(rows->rows[rows->count++], (double[]){(last + span[1]) / 2, 1}, 2 * sizeof(double));
        changed = true;
    }
    if (ui_button("One fewer") && rows->count > 1) {
        rows_remove(rows, rows->count - 1);
        changed = true;
    }
    return changed;
}

static void style(viewer *self)
{
    static const char *const modes[] = {"Composite",          "Maximum projection",
                                        "Minimum projection", "Average projection",
                                        "Isosurfaces",        NULL};
    static const char *const lightings[] = {"Unlit", "Phong", "Shadows", NULL};
    static const char *const samplings[] = {"Linear", "Nearest", "Cubic", NULL};
    const chosen_channel one = edits_channel(self, self->channel);
    const opr_transfer_params *look = opr_transfer_describe(one.transfer);
    const bool projects = look->mode != OPR_MODE_COMPOSITE && look->mode != OPR_MODE_ISO;
    const double own_unit_mm =
        opr_transfer_describe(one.item->looks.of[one.place])->opacity_unit_mm;
    int mode = (int)look->mode, sampling = (int)look->sampling;
    int lighting = projects ? OPR_LIGHTING_OFF : (int)look->lighting;
    double density = own_unit_mm / look->opacity_unit_mm;
    static number_rows levels; // too large for the stack
    const bool new_mode = panel_menu("Mode", modes, 1, &mode);
    const bool new_lighting = panel_buttons("Lighting", lightings, 1, &lighting);
    const bool new_sampling = panel_buttons("Sampling", samplings, 1, &sampling);
    const bool new_density =
        look->mode == OPR_MODE_COMPOSITE && ui_slider("Density", &density, 0.02, 50, true);
    const bool new_surfaces = look->mode == OPR_MODE_ISO && surfaces(look, &levels);
    if (!new_mode && !new_lighting && !new_sampling && !new_density && !new_surfaces)
        return;
    volume_settings wanted = one.item->options;
    wanted.mode = new_mode ? mode : new_lighting && projects ? OPR_MODE_COMPOSITE : wanted.mode;
    wanted.lighting = new_lighting ? lighting : wanted.lighting;
    wanted.sampling = new_sampling ? sampling : wanted.sampling;
    wanted.opacity_unit_mm = new_density ? own_unit_mm / density : wanted.opacity_unit_mm;
    if (new_surfaces)
        wanted.surfaces = levels;
    edits_set_options(self, one.item, &wanted);
}

void panel_look(viewer *self)
{
    if (!self->shown->volume_count) {
        ui_note("There is no volume. Open one, or drop it on the window.");
        return;
    }
    scene_volume *item = edits_channel(self, self->channel).item;
    source_menus(self, item);
    style(self);
    ui_heading("Transfer function");
    panel_function(self);
    values(self);
    const opr_volume_params *header = opr_volume_header(item->volume);
    const double *mm = header->spacing_mm;
    ui_heading("Volume");
    ui_note("%lld \u00d7 %lld \u00d7 %lld voxels of %s\neach %.3g \u00d7 %.3g \u00d7 %.3g mm",
            (long long)header->size[0], (long long)header->size[1], (long long)header->size[2],
            opr_type_name(header->type), mm[0], mm[1], mm[2]);
}
