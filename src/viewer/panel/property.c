#include "viewer/panel/property.h"

#include "base/common.h"
#include "document/paths.h"
#include "viewer/panel/fields.h"
#include "viewer/panel/function.h"
#include "viewer/tools/edit_property.h"
#include "viewer/tools/edit_shapes.h"

static void source_menus(editor *self, document_volume *item)
{
    const property_source now = item->settings.property;
    const char *name = now.file ? last_component(now.file) : now.preset;
    if (ui_menu_begin("Preset", name                             ? name
                                : document_volume_has_ramp(item) ? "none"
                                                                 : "automatic")) {
        if (ui_item("automatic", !property_is_chosen(&item->settings), 0))
            edits_set_source(self, item, (property_source){0});
        for (size_t i = 0; opr_preset_at(i); i++) {
            const opr_preset *preset = opr_preset_at(i);
            if (ui_item(preset->name, preset->name == now.preset, 0))
                edits_set_source(self, item, (property_source){.preset = preset->name});
            ui_tip(preset->summary);
        }
        ui_menu_end();
    }
    if (ui_menu_begin("Colour map", now.colormap ? now.colormap : "none")) {
        for (size_t i = 0; opr_colormap_at(i); i++) {
            const opr_colormap *map = opr_colormap_at(i);
            if (ui_item(map->name, map->name == now.colormap, 0))
                edits_set_source(self, item, (property_source){.colormap = map->name});
            ui_tip(map->summary);
        }
        ui_menu_end();
    }
}

static void values(editor *self, chooser *dialog)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    bool logarithmic = property->logarithmic;
    double span[2];
    transfer_span(property, span);
    if (ui_numbers("Range", span, 2, (span[1] - span[0]) / 300, "%.5g"))
        edits_set_span(self, span);
    ui_label("");
    ui_row(3);
    if (ui_button("Fit"))
        edits_refit(self);
    ui_tip("Discard the edits, and fit the function to the values of this time point");
    ui_disable_begin(!one.item->base->recipe.is_fitted);
    if (ui_toggle("Log", logarithmic))
        edits_set_logarithmic(self, !logarithmic);
    ui_tip("Spread a colour or colour map logarithmically");
    ui_disable_end();
    if (ui_button("Save as"))
        chooser_open(dialog, CHOOSE_TRANSFER);
    ui_tip("Save this function as 3D Slicer's .vp.json");
}

// Until one is set, the function chooses a surface.
static bool surfaces(const opr_transfer_params *property, isosurface_list *list)
{
    double span[2];
    transfer_span(property, span);
    *list = (isosurface_list){.count = (int)property->isosurface_count};
    bool changed = false;
    for (int i = 0; i < list->count; i++) {
        double value = property->isosurfaces[i].value,
               opacity = 1 - property->isosurfaces[i].transparency;

        ui_push_number(i);
        changed |= ui_numbers("Surface at", &value, 1, (span[1] - span[0]) / 300, "%.5g");
        changed |= ui_slider("Its opacity", &opacity, 0, 1, false);
        ui_pop_number();
        list->items[i] = (isosurface){clamp(value, -FARTHEST_MM, FARTHEST_MM), {true, opacity}};
    }
    ui_label("");
    ui_row(2);
    if (ui_button("One more") && list->count < OPR_MAX_ISOSURFACES) {
        const double last = list->items[list->count - 1].value;
        list->items[list->count++] = (isosurface){(last + span[1]) / 2, {true, 1}};
        changed = true;
    }
    if (ui_button("One fewer") && list->count > 1) {
        LIST_REMOVE(list, list->count - 1);
        changed = true;
    }
    return changed;
}

static void style(editor *self)
{
    static const char *const modes[] = {"Composite",          "Maximum projection",
                                        "Minimum projection", "Average projection",
                                        "Isosurfaces",        NULL};
    static const char *const lightings[] = {"Unlit", "Phong", "Shadows", NULL};
    static const char *const samplings[] = {"Linear", "Nearest", "Cubic", NULL};
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    const bool projects = property->mode != OPR_MODE_COMPOSITE && property->mode != OPR_MODE_ISO;
    const double own_unit_mm =
        opr_transfer_describe(one.item->base->of[one.place])->opacity_unit_mm;
    int mode = (int)property->mode, sampling = (int)property->sampling;
    int lighting = projects ? OPR_LIGHTING_OFF : (int)property->lighting;
    double density = own_unit_mm / property->opacity_unit_mm;
    isosurface_list levels = {0};
    const bool new_mode = panel_menu("Mode", modes, 1, &mode);
    const bool new_lighting = panel_buttons("Lighting", lightings, 1, &lighting);
    const bool new_sampling = panel_buttons("Sampling", samplings, 1, &sampling);
    const bool new_density =
        property->mode == OPR_MODE_COMPOSITE && ui_slider("Density", &density, 0.02, 50, true);
    const bool new_surfaces = property->mode == OPR_MODE_ISO && surfaces(property, &levels);
    if (!new_mode && !new_lighting && !new_sampling && !new_density && !new_surfaces)
        return;
    volume_settings wanted = one.item->settings;
    wanted.mode = new_mode                   ? (opr_mode)mode
                  : new_lighting && projects ? OPR_MODE_COMPOSITE
                                             : wanted.mode;
    wanted.lighting = new_lighting ? (opr_lighting)lighting : wanted.lighting;
    wanted.sampling = new_sampling ? (opr_sampling)sampling : wanted.sampling;
    wanted.opacity_unit_mm = new_density ? own_unit_mm / density : wanted.opacity_unit_mm;
    if (new_surfaces)
        wanted.surfaces = levels;
    edits_set_options(self, one.item, &wanted);
}

// For a map that lies over anatomy.
static void overlay(editor *self, document_volume *item)
{
    volume_settings wanted = item->settings;
    double span[2], through = document_see_through(self->doc, item);
    transfer_span(opr_transfer_describe(item->transfers->of[0]), span);
    ui_heading("As an overlay");
    bool changed = ui_numbers("Threshold", &wanted.threshold, 1, (span[1] - span[0]) / 300, "%.5g");
    ui_tip("Leave clear the values that are nearer to 0, on both sides");
    wanted.threshold = clamp(wanted.threshold, 0, FARTHEST_MM);
    if (ui_slider("See through", &through, 0, 1, false)) {
        wanted.see_through = (optional_number){true, through};
        changed = true;
    }
    ui_tip("How strongly it shows through the other volumes in 3D");
    if (changed)
        edits_set_options(self, item, &wanted);
}

static void place(editor *self, document_volume *item)
{
    panel_place_heading(self, "Place");
    const bool moved = panel_lengths(self, "Move", item->settings.move, 3);
    if (ui_numbers("Turn", item->settings.turn, 3, 0.25, "%.1f") || moved)
        edits_moved(self, item->settings.move, item->settings.turn);
}

void panel_property(editor *self, chooser *dialog)
{
    if (!self->doc->volume_count) {
        ui_note("There is no volume. Open one, or drop it on the window.");
        return;
    }
    document_volume *item = editor_channel(self, self->chosen.channel).item;
    source_menus(self, item);
    style(self);
    ui_heading("Transfer function");
    panel_function(self);
    values(self, dialog);
    if (self->doc->volume_count > 1 || item->settings.threshold > 0)
        overlay(self, item);
    place(self, item);
}
