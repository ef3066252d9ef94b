#include "viewer/tools/scene_keys.h"

#include "base/common.h"
#include "document/options.h"
#include "viewer/system/display.h"
#include "viewer/tools/edit_property.h"
#include "viewer/tools/edit_shapes.h"

typedef struct volume_range {
    document_volume *first, *end;
} volume_range;

static volume_range volumes_at_hand(const editor *self)
{
    document *doc = self->doc;
    document_volume *item = doc->volumes;
    if (!doc->settings.solo)
        return (volume_range){item, item + doc->volume_count};
    item = editor_channel(self, doc->settings.solo - 1).item;
    return (volume_range){item, item + 1};
}

// The next of the values from 1 to `last`.
static int cycle(int value, int last, key_press press)
{
    return (value - 1 + (press.shift ? last - 1 : 1)) % last + 1;
}

static bool is_projection(opr_mode mode)
{
    return mode != OPR_MODE_COMPOSITE && mode != OPR_MODE_ISO;
}

void keys_restyle(editor *self, key_press press)
{
    static const char *const modes[] = {
        NULL,        "Composite", "Maximum projection", "Minimum projection", "Average projection",
        "Isosurface"};
    const volume_range range = volumes_at_hand(self);
    if (range.first == range.end)
        return;
    const opr_transfer_params first = *opr_transfer_describe(range.first->transfers->of[0]);
    for (document_volume *item = range.first; item < range.end; item++) {
        volume_settings wanted = item->settings;
        const double unit_mm = opr_transfer_describe(item->transfers->of[0])->opacity_unit_mm;
        if (press.key == GLFW_KEY_M)
            wanted.mode = (opr_mode)cycle((int)first.mode, OPR_MODE_ISO, press);
        else if (press.key == GLFW_KEY_L)
            wanted.lighting = (opr_lighting)cycle((int)first.lighting, OPR_LIGHTING_SHADOWS, press);
        else if (press.key == GLFW_KEY_N)
            wanted.sampling = (opr_sampling)cycle((int)first.sampling, OPR_SAMPLING_CUBIC, press);
        else
            wanted.opacity_unit_mm = unit_mm * (press.shift ? 1 / 1.5 : 1.5);
        if (!edits_set_options(self, item, &wanted))
            return;
    }
    const opr_transfer_params *now = opr_transfer_describe(range.first->transfers->of[0]);
    char unit[48];
    describe_length(self->doc, now->opacity_unit_mm, unit, sizeof unit);
    const char *remark =
        is_projection(now->mode) ? ", which a projection ignores; M changes the mode" : "";
    if (press.key == GLFW_KEY_M && now->mode == OPR_MODE_ISO)
        feedback_tell(self->out, INK_PLAIN, "Isosurface at %.4g", now->isosurfaces[0].value);
    else if (press.key == GLFW_KEY_M)
        feedback_tell(self->out, INK_PLAIN, "%s", modes[now->mode]);
    else if (press.key == GLFW_KEY_L)
        feedback_tell(self->out, INK_PLAIN, "Lighting %s%s",
                      option_choice_name("lighting", (int)now->lighting), remark);
    else if (press.key == GLFW_KEY_N)
        feedback_tell(self->out, INK_PLAIN, "Sampling %s",
                      option_choice_name("sampling", (int)now->sampling));
    else
        feedback_tell(self->out, INK_PLAIN, "Opacity unit %s%s", unit, remark);
}

void keys_step_source(editor *self, key_press press)
{
    const bool is_preset = press.key == GLFW_KEY_P;
    const char *kind = is_preset ? "preset" : "colormap";
    const volume_range range = volumes_at_hand(self);
    if (range.first == range.end)
        return;
    const property_source *now = &range.first->settings.property;
    int count = 0, index = -1;
    for (; option_choice_name(kind, count); count++)
        if (option_choice_name(kind, count) == (is_preset ? now->preset : now->colormap))
            index = count;
    index = cycle(index + 2, count + 1, press) - 2;
    const char *name = option_choice_name(kind, index);
    if (!name)
        feedback_tell(self->out, INK_PLAIN, "Automatic transfer function");
    else if (is_preset)
        feedback_tell(self->out, INK_PLAIN, "Preset %s: %s", name,
                      opr_preset_at((size_t)index)->summary);
    else
        feedback_tell(self->out, INK_PLAIN, "Colour map %s", name);
    for (document_volume *item = range.first; item < range.end; item++)
        edits_set_source(self, item,
                         is_preset ? (property_source){.preset = name}
                                   : (property_source){.colormap = name});
}

// The plane goes through the point that the camera orbits, square to the line of sight.
void keys_cut(editor *self, key_press press)
{
    plane_list *planes = &edits_cuts(self)->planes;
    const double *back = self->eye.back;
    if (press.shift && planes->count)
        LIST_REMOVE(planes, planes->count - 1);
    if (press.shift ||
        !edits_add_plane(self, (double[]){-back[0], -back[1], -back[2]}, self->eye.target))
        return;
    const opr_clip_plane *plane = edits_plane(self);
    feedback_tell(self->out, INK_PLAIN, "Cut as by --clip%s %.4g,%.4g,%.4g,%.5g",
                  self->chosen.own_cuts ? "" : "-all", plane->normal[0], plane->normal[1],
                  plane->normal[2], plane->offset);
}

void keys_step_solo(editor *self, key_press press)
{
    document *doc = self->doc;
    const int count = document_channel_count(doc);
    doc->settings.solo = count > 1 ? cycle(doc->settings.solo + 1, count + 1, press) - 1 : 0;
    if (doc->settings.solo)
        feedback_tell(self->out, INK_PLAIN, "Showing number %d of %d volumes and channels",
                      doc->settings.solo, count);
    else
        feedback_tell(self->out, INK_PLAIN, "All volumes and channels");
}

void keys_fade_meshes(editor *self, key_press press)
{
    (void)press;
    document *doc = self->doc;
    bool fades = true;
    for (const document_mesh *item = doc->meshes; item < doc->meshes + doc->mesh_count; item++)
        fades &= !document_mesh_is_visible(item) || item->settings.opacity == 1;
    for (int i = 0; i < doc->mesh_count; i++)
        doc->meshes[i].settings.opacity = fades ? 0.4 : 1;
    feedback_tell(self->out, INK_PLAIN, "Meshes are %s", fades ? "translucent" : "opaque");
}
