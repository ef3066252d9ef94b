#include "viewer/panel/data.h"

#include "base/common.h"
#include "document/options.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_source.h"

static document_volume *chosen_volume(const editor *self)
{
    return editor_channel(self, self->chosen.channel).item;
}

static void about(const document *doc, const document_volume *item)
{
    const opr_volume_params *header = opr_volume_header(item->volume);
    char spacing[96], assumed[128] = "";
    describe_lengths(doc, header->spacing_mm, " \u00d7 ", spacing, sizeof spacing);
    const char *names[MAX_ASSUMPTIONS];
    for (size_t i = 0, used = 0, count = list_assumptions(opr_volume_describe(item->volume), names);
         i < count; i++)
        used += (size_t)snprintf(assumed + used, sizeof assumed - used, "%s%s",
                                 i ? ", " : "\nassumed: ", names[i]);
    ui_note("%lld \u00d7 %lld \u00d7 %lld voxels of %s\neach %s%s", (long long)header->size[0],
            (long long)header->size[1], (long long)header->size[2], opr_type_name(header->type),
            spacing, assumed);
}

// A series' title names its patient, so it stands in full below the menu.
static void offers_menu(editor *self, bool of_series)
{
    const offer_list *all = &chosen_volume(self)->source->offers;
    const offer *open = NULL;
    offer wanted = {0};
    for (size_t i = 0; i < all->count; i++)
        open =
            all->items[i].is_series == of_series && all->items[i].is_chosen ? &all->items[i] : open;
    if (!open)
        return;
    if (ui_menu_begin(of_series ? "Series" : "Array", open->title)) {
        for (const offer *one = all->items; one < all->items + all->count; one++) {
            ui_push_number((int)(one - all->items));
            if (one->is_series == of_series && ui_item(one->title, one->is_chosen, 0))
                wanted = *one;
            ui_tip(one->title);
            ui_pop_number();
        }
        ui_menu_end();
    }
    if (of_series)
        ui_note("%s", open->title);
    if (*wanted.name && !wanted.is_chosen)
        edits_take_offer(self, &wanted);
}

static void unit_menu(editor *self)
{
    const opr_unit given = chosen_volume(self)->settings.source.unit;
    int wanted = (int)given;
    if (!ui_menu_begin("Unit", given ? option_choice_name("unit", wanted) : "the file's"))
        return;
    for (int unit = 0; !unit || option_choice_name("unit", unit); unit++)
        if (ui_item(unit ? option_choice_name("unit", unit) : "the file's", unit == (int)given, 0))
            wanted = unit;
    ui_menu_end();
    if (wanted != (int)given)
        edits_set_option(self, "unit", wanted ? option_choice_name("unit", wanted) : NULL);
}

// Each is taken on Enter. Left empty, it is the file's again.
static void corrections(editor *self)
{
    ui_heading("If the file has it wrong");
    unit_menu(self);
    const document_volume *item = chosen_volume(self);
    const source_settings file = item->settings.source;
    const double *mm = opr_volume_header(item->volume)->spacing_mm;
    const double unit = file.unit ? opr_unit_length_mm(file.unit) : 1;
    char spacing[96], axes[16];
    snprintf(spacing, sizeof spacing, "%.6g,%.6g,%.6g", mm[0] / unit, mm[1] / unit, mm[2] / unit);
    snprintf(axes, sizeof axes, "%s", file.axes ? file.axes : "");
    if (ui_line("Voxel size", spacing, sizeof spacing, 0, false))
        edits_set_option(self, "spacing", spacing);
    ui_tip("X,Y,Z in the unit chosen above, or else in mm; then Enter");
    if (ui_line("Axes", axes, sizeof axes, 0, false))
        edits_set_option(self, "axes", axes);
    ui_tip("What its axes are, slowest first, such as tzyx or zcyx; then Enter");
}

void panel_data(editor *self, label_table *table, chooser *dialog)
{
    if (!self->doc->volume_count) {
        ui_note("There is no volume. Open one, or drop it on the window.");
        return;
    }
    offers_menu(self, true);
    offers_menu(self, false);
    about(self->doc, chosen_volume(self));
    if (chosen_volume(self)->settings.source.path)
        corrections(self);
    panel_labels(self, table, dialog);
}
