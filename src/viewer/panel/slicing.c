#include "viewer/panel/slicing.h"

#include "base/common.h"
#include "document/slice_window.h"
#include "session/slice_layers.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/slice_tools.h"

static void layout_buttons(editor *self)
{
    static const char *const several[] = {"Four-up", "Beside", NULL};
    const document *doc = self->doc;
    const char *const single[] = {"3D", slice_name(doc, 2), slice_name(doc, 1), slice_name(doc, 0),
                                  NULL};
    int layout = doc->settings.slices.layout ? (int)doc->settings.slices.layout : LAYOUT_3D;
    const bool is_single = panel_buttons(NULL, single, LAYOUT_3D, &layout);
    if (panel_buttons(NULL, several, LAYOUT_FOUR, &layout) || is_single)
        slices_set_layout(self, (layout_kind)layout);
}

// They follow the one that is chosen in the panel, and start at its middle.
static void follow(editor *self, slice_axes axes)
{
    const document *doc = self->doc;
    const selection *chosen = &self->chosen;
    slice_settings wanted = doc->settings.slices;
    wanted.axes = axes;
    wanted.along = 0;
    if (axes == AXES_VOLUME && doc->volume_count > 1)
        wanted.along = 1 + (int)(editor_channel(self, chosen->channel).item - doc->volumes);
    else if (axes == AXES_MESH && chosen->mesh < doc->mesh_count)
        wanted.along = 1 + chosen->mesh;
    else if (axes == AXES_RULER && chosen->mark_kind == MARK_RULER &&
             chosen->mark < doc->settings.marks[MARK_RULER].count)
        wanted.along = 1 + chosen->mark;
    if (axes >= AXES_MESH) {
        wanted.cursor.is_set = false;
        wanted.view = (slice_view){0};
    }
    slices_set(self, wanted);
}

static void placement(editor *self)
{
    static const char *const axes[] = {"Volume", "World", "A mesh", "A ruler"};
    const document *doc = self->doc;
    const int counts[] = {1, 1, doc->mesh_count, doc->settings.marks[MARK_RULER].count};
    ui_heading("They follow");
    ui_row(4);
    for (slice_axes i = 0; i < OPR_COUNT(axes); i++) {
        ui_disable_begin(!counts[i]);
        if (ui_toggle(axes[i], doc->settings.slices.axes == i))
            follow(self, i);
        ui_disable_end();
    }
    const char *const planes[] = {"no slice", slice_name(doc, 2), slice_name(doc, 1),
                                  slice_name(doc, 0), NULL};
    slice_settings wanted = doc->settings.slices;
    int plane = wanted.plane ? (int)wanted.plane : LAYOUT_3D;
    bool crosshair =
        wanted.crosshair ? wanted.crosshair == TOGGLE_ON : wanted.layout >= LAYOUT_FOUR;
    bool changed = panel_menu("In 3D", planes, LAYOUT_3D, &plane);
    wanted.plane = changed ? (layout_kind)plane : wanted.plane;
    changed |= panel_lengths(self, "Slab MIP", &wanted.slab, 1);
    ui_tip("Show the brightest value within this thickness; 0 for a plain slice");
    wanted.slab = clamp(wanted.slab, 0, FARTHEST_MM);
    ui_label("");
    if (ui_check("Crosshair", &crosshair)) {
        wanted.crosshair = crosshair ? TOGGLE_ON : TOGGLE_OFF;
        changed = true;
    }
    if (changed)
        slices_set(self, wanted);
}

static void window(editor *self, document_volume *item)
{
    volume_settings *own = &item->settings;
    const char *names[CT_WINDOWS + 2] = {"its own"};
    for (int i = 0; i < CT_WINDOWS; i++)
        names[i + 1] = ct_windows[i].name;
    int named = own->slice_range[0] < own->slice_range[1] ? -1 : own->slice_window;
    double greys[2];
    if (!slices_window(self, greys))
        return;
    if (item->content == OPR_CONTENT_CT
            ? panel_menu("Window", names, 0, &named)
            : named && panel_buttons("Window", (const char *[]){*names, NULL}, 0, &named)) {
        own->slice_window = named;
        own->slice_range[0] = own->slice_range[1] = 0;
        editor_noted(self);
    }
    if (ui_numbers("Slice greys", greys, 2, (greys[1] - greys[0]) / 300, "%.5g") &&
        greys[0] < greys[1] && greys[0] > -FARTHEST_MM && greys[1] < FARTHEST_MM) {
        memcpy(own->slice_range, greys, sizeof greys);
        editor_noted(self);
    }
}

static void look(editor *self)
{
    static const char *const drawings[] = {"Fill", "Outline", NULL};
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    instance_list list;
    document_list_instances(self->doc, &list);
    const bool has_labels = document_volume_labels(one.item, one.place, &(opr_label_map){0});
    double opacity = slice_opacity_of(&list, one.item, has_labels);
    ui_heading(one.item->name);
    window(self, one.item);
    if ((has_labels || (list.count && one.item != list.items[0])) &&
        ui_slider("Opacity", &opacity, 0, 1, false)) {
        one.item->settings.slice_opacity = (optional_number){true, opacity};
        editor_noted(self);
    }
    if (has_labels && panel_buttons("Labels", drawings, 0, &one.item->settings.outlines_labels))
        editor_noted(self);
}

void panel_slicing(editor *self)
{
    layout_buttons(self);
    placement(self);
    if (self->doc->volume_count && slices_are_shown(&self->doc->settings.slices))
        look(self);
    ui_note("The wheel steps through a slice. A click on its title enlarges it, or puts it back.");
}
