// The list of volumes, channels and meshes.
#include "app/panel/panel.h"

#include "base/common.h"

static const double most_rows = 6.5; // half a row shows that it scrolls

// The last thing stays, and so does whatever is being read for.
static bool may_remove(const viewer *self)
{
    const scene *shown = self->shown;
    return shown->volume_count + shown->mesh_count > 1 && !shown->is_demo && !self->files.count;
}

static void channel_line(viewer *self, int channel, const char *name)
{
    const chosen_channel one = edits_channel(self, channel);
    scene *shown = self->shown;
    bool shows = shown->solo ? shown->solo == channel + 1
                             : !channel_row(&one.item->options.channels.hidden, one.number);
    if (ui_box("Show", &shows)) {
        for (int i = 0; shown->solo && i < scene_channel_count(shown); i++)
            edits_set_hidden(self, i, i + 1 != shown->solo);
        shown->solo = 0;
        edits_set_hidden(self, channel, !shows);
    }
    ui_same_line();
    const opr_transfer_params *look = opr_transfer_describe(one.transfer);
    if (look->color_count == 1 && one.number >= 0) {
        double rgb[3] = {look->color->rgb[0], look->color->rgb[1], look->color->rgb[2]};
        if (ui_swatch("Channel colour", rgb))
            edits_set_color(self, channel, rgb);
        ui_same_line();
    }
    if (ui_item(name, self->channel == channel && self->open_tab != TAB_MESH, 2 * ui_em())) {
        self->channel = channel;
        self->open_tab = self->open_tab == TAB_MESH ? TAB_LOOK : self->open_tab;
    }
}

// Returns whether to remove it.
static bool volume_lines(viewer *self, const scene_volume *item, int first)
{
    bool removes = false;
    for (int place = 0; place < item->channel_count; place++) {
        char name[sizeof item->name + 32];
        const bool is_one_of_many =
            opr_volume_header(item->volume)->channels > 1 && item->channels[place] >= 0;
        if (is_one_of_many)
            snprintf(name, sizeof name, "Channel %d of %s", item->channels[place], item->name);
        ui_push_number(first + place);
        channel_line(self, first + place, is_one_of_many ? name : item->name);
        removes |=
            !place && may_remove(self) && ui_cross("Close the volume; this cannot be undone");
        ui_pop_number();
    }
    return removes;
}

static bool mesh_line(viewer *self, int index)
{
    scene_mesh *item = &self->shown->meshes[index];
    bool shows = !item->options.hidden;
    double rgb[3];
    ui_push_number(OPR_MAX_INSTANCES + index);
    if (ui_box("Show mesh", &shows)) {
        item->options.hidden = !shows;
        viewer_edited(self);
    }
    ui_same_line();
    scene_mesh_color(item, index, rgb);
    if (ui_swatch("Mesh colour", rgb)) {
        memcpy(item->options.color, rgb, sizeof rgb);
        viewer_edited(self);
    }
    ui_same_line();
    if (ui_item(item->name, self->mesh == index && self->open_tab == TAB_MESH, 2 * ui_em())) {
        self->mesh = index;
        self->open_tab = TAB_MESH;
    }
    const bool removes = may_remove(self) && ui_cross("Remove the mesh");
    ui_pop_number();
    return removes;
}

void panel_items(viewer *self)
{
    const scene *shown = self->shown;
    const int rows = scene_channel_count(shown) + shown->mesh_count;
    int volume_to_remove = -1, mesh_to_remove = -1;
    ui_part_begin("Items", ui_rows_height(fmin(rows, most_rows)), true);
    for (int i = 0, first = 0; i < shown->volume_count; first += shown->volumes[i++].channel_count)
        volume_to_remove = volume_lines(self, &shown->volumes[i], first) ? i : volume_to_remove;
    for (int i = 0; i < shown->mesh_count; i++)
        mesh_to_remove = mesh_line(self, i) ? i : mesh_to_remove;
    ui_part_end();
    if (volume_to_remove >= 0)
        edits_remove_volume(self, volume_to_remove);
    if (mesh_to_remove >= 0) {
        self->mesh = mesh_to_remove;
        edits_replace_mesh(self, NULL);
    }
}
