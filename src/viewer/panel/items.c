#include "viewer/panel/items.h"

#include "base/common.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_property.h"

#include <limits.h>

static const double most_rows = 6.5; // half a row shows that it scrolls

static void channel_line(editor *self, int channel, const char *name)
{
    const chosen_channel one = editor_channel(self, channel);
    document *doc = self->doc;
    bool shows = doc->settings.solo
                     ? doc->settings.solo == channel + 1
                     : !CHANNEL_FIND(&one.item->settings.channels.hidden, one.number);
    if (ui_box("Show", &shows)) {
        for (int i = 0; doc->settings.solo && i < document_channel_count(doc); i++)
            edits_set_hidden(self, i, i + 1 != doc->settings.solo);
        doc->settings.solo = 0;
        edits_set_hidden(self, channel, !shows);
    }
    ui_same_line();
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    if (property->color_count == 1 && one.number >= 0) {
        double rgb[3] = {property->color->rgb[0], property->color->rgb[1], property->color->rgb[2]};
        if (ui_swatch("Channel colour", rgb))
            edits_set_color(self, channel, rgb);
        ui_same_line();
    }
    if (ui_item(name, self->chosen.channel == channel && self->chosen.open_tab != TAB_MESH,
                2 * ui_em())) {
        self->chosen.channel = channel;
        self->chosen.open_tab =
            self->chosen.open_tab == TAB_MESH ? TAB_PROPERTY : self->chosen.open_tab;
    }
}

// Returns whether to remove it.
static bool volume_lines(editor *self, const document_volume *item, int first, bool may_remove)
{
    bool removes = false;
    for (int place = 0; place < item->channels.count; place++) {
        char name[NAME_MAX + 72];
        const opr_volume_params *header = opr_volume_header(item->volume);
        const int number = item->channels.numbers[place];
        const bool is_one_of_many = header->channels > 1 && number >= 0;
        const opr_channel_facts *own = opr_volume_describe(item->volume)->channels;
        if (is_one_of_many && own && own[number].name && item->content != OPR_CONTENT_VECTOR_FIELD)
            snprintf(name, sizeof name, "%.60s of %s", own[number].name, item->name);
        else if (is_one_of_many)
            snprintf(name, sizeof name, "Channel %d of %s", number, item->name);
        ui_push_number(first + place);
        channel_line(self, first + place, is_one_of_many ? name : item->name);
        removes |= !place && may_remove && ui_cross("Close the volume");
        ui_pop_number();
    }
    return removes;
}

static bool mesh_line(editor *self, int index, bool may_remove)
{
    document_mesh *item = &self->doc->meshes[index];
    bool shows = !item->settings.hidden;
    double rgb[3];
    ui_push_number(OPR_MAX_INSTANCES + index);
    if (ui_box("Show mesh", &shows)) {
        item->settings.hidden = !shows;
        editor_edited(self);
    }
    ui_same_line();
    document_mesh_color(item, index, rgb);
    if (ui_swatch("Mesh colour", rgb)) {
        item->settings.color = (optional_vector){true, {rgb[0], rgb[1], rgb[2]}};
        editor_edited(self);
    }
    ui_same_line();
    if (ui_item(item->name, self->chosen.mesh == index && self->chosen.open_tab == TAB_MESH,
                2 * ui_em())) {
        self->chosen.mesh = index;
        self->chosen.open_tab = TAB_MESH;
    }
    const bool removes = may_remove && ui_cross("Remove the mesh");
    ui_pop_number();
    return removes;
}

void panel_items(editor *self, bool is_opening)
{
    document *doc = self->doc;
    const bool may_remove =
        doc->volume_count + doc->mesh_count > 1 && !editor_shows_demo(self) && !is_opening;
    const int rows = document_channel_count(doc) + doc->mesh_count;
    int volume_to_remove = -1, mesh_to_remove = -1;
    ui_part_begin("Items", ui_rows_height(fmin(rows, most_rows)), true);
    for (int i = 0, first = 0; i < doc->volume_count; first += doc->volumes[i++].channels.count)
        volume_to_remove =
            volume_lines(self, &doc->volumes[i], first, may_remove) ? i : volume_to_remove;
    for (int i = 0; i < doc->mesh_count; i++)
        mesh_to_remove = mesh_line(self, i, may_remove) ? i : mesh_to_remove;
    ui_part_end();
    if (volume_to_remove >= 0) {
        document_remove_volume(doc, volume_to_remove);
        editor_reset_selection(self);
    }
    if (mesh_to_remove >= 0) {
        document_remove_mesh(doc, mesh_to_remove);
        editor_edited(self);
    }
}
