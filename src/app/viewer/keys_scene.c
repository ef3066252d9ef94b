// The keys that change the scene. Those about looks change every volume, or the one that shows
// alone.
#include "app/viewer/edits.h"

#include "app/options.h"

#include "base/common.h"

typedef struct volume_range {
    scene_volume *first, *end;
} volume_range;

static volume_range volumes_at_hand(const viewer *self)
{
    scene *shown = self->shown;
    scene_volume *item = shown->volumes;
    if (!shown->solo)
        return (volume_range){item, item + shown->volume_count};
    item = edits_channel(self, shown->solo - 1).item;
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

void keys_restyle(viewer *self, key_press press)
{
    static const char *const modes[] = {
        NULL,        "Composite", "Maximum projection", "Minimum projection", "Average projection",
        "Isosurface"};
    const volume_range range = volumes_at_hand(self);
    if (range.first == range.end)
        return;
    const opr_transfer_params first = *opr_transfer_describe(range.first->transfers.of[0]);
    for (scene_volume *item = range.first; item < range.end; item++) {
        volume_settings *chosen = &item->options;
        const double unit_mm = opr_transfer_describe(item->transfers.of[0])->opacity_unit_mm;
        if (press.key == GLFW_KEY_M)
            chosen->mode = cycle((int)first.mode, OPR_MODE_ISO, press);
        else if (press.key == GLFW_KEY_L)
            chosen->lighting = cycle((int)first.lighting, OPR_LIGHTING_SHADOWS, press);
        else if (press.key == GLFW_KEY_N)
            chosen->sampling = cycle((int)first.sampling, OPR_SAMPLING_CUBIC, press);
        else
            chosen->opacity_unit_mm = unit_mm * (press.shift ? 1 / 1.5 : 1.5);
        opr_error err;
        if (scene_volume_restyle(item, &err) != OPR_OK) {
            overlay_tell(self, INK_WARNING, "%s", err.message);
            return;
        }
    }
    const opr_transfer_params *now = opr_transfer_describe(range.first->transfers.of[0]);
    const char *remark =
        is_projection(now->mode) ? ", which a projection ignores; M changes the mode" : "";
    if (press.key == GLFW_KEY_M && now->mode == OPR_MODE_ISO)
        overlay_tell(self, INK_PLAIN, "Isosurface at %.4g", now->isosurfaces[0].value);
    else if (press.key == GLFW_KEY_M)
        overlay_tell(self, INK_PLAIN, "%s", modes[now->mode]);
    else if (press.key == GLFW_KEY_L)
        overlay_tell(self, INK_PLAIN, "Lighting %s%s",
                     option_choice_name("lighting", (int)now->lighting), remark);
    else if (press.key == GLFW_KEY_N)
        overlay_tell(self, INK_PLAIN, "Sampling %s",
                     option_choice_name("sampling", (int)now->sampling));
    else
        overlay_tell(self, INK_PLAIN, "Opacity unit %.3g mm%s", now->opacity_unit_mm, remark);
}

void keys_step_look(viewer *self, key_press press)
{
    const bool is_preset = press.key == GLFW_KEY_P;
    const char *kind = is_preset ? "preset" : "colormap";
    const volume_range range = volumes_at_hand(self);
    if (range.first == range.end)
        return;
    const look_source *now = &range.first->options.look;
    int count = 0, index = -1;
    for (; option_choice_name(kind, count); count++)
        if (option_choice_name(kind, count) == (is_preset ? now->preset : now->colormap))
            index = count;
    index = cycle(index + 2, count + 1, press) - 2;
    const char *name = option_choice_name(kind, index);
    if (!name)
        overlay_tell(self, INK_PLAIN, "Automatic transfer function");
    else if (is_preset)
        overlay_tell(self, INK_PLAIN, "Preset %s: %s", name, opr_preset_at((size_t)index)->summary);
    else
        overlay_tell(self, INK_PLAIN, "Colour map %s", name);
    for (scene_volume *item = range.first; item < range.end; item++)
        edits_set_look(self, item,
                       is_preset ? (look_source){.preset = name} : (look_source){.colormap = name});
}

// The plane goes through the point that the camera orbits, square to the line of sight.
void keys_cut(viewer *self, key_press press)
{
    number_rows *planes = &edits_cuts(self)->planes;
    const double *back = self->eye.back;
    if (press.shift && planes->count)
        rows_remove(planes, planes->count - 1);
    if (press.shift ||
        !edits_add_plane(self, (double[]){-back[0], -back[1], -back[2]}, self->eye.target))
        return;
    const double *row = edits_plane(self);
    overlay_tell(self, INK_PLAIN, "Cut as by --clip%s %.4g,%.4g,%.4g,%.5g",
                 self->own_cuts ? "" : "-all", row[0], row[1], row[2], row[3]);
}

void keys_step_solo(viewer *self, key_press press)
{
    scene *shown = self->shown;
    const int count = scene_channel_count(shown);
    shown->solo = count > 1 ? cycle(shown->solo + 1, count + 1, press) - 1 : 0;
    if (shown->solo)
        overlay_tell(self, INK_PLAIN, "Showing number %d of %d volumes and channels", shown->solo,
                     count);
    else
        overlay_tell(self, INK_PLAIN, "All volumes and channels");
}

void keys_fade_meshes(viewer *self, key_press press)
{
    (void)press;
    scene *shown = self->shown;
    const bool fades = !geometry_has_meshes(shown, true);
    for (int i = 0; i < shown->mesh_count; i++)
        shown->meshes[i].options.opacity = fades ? 0.4 : 1;
    overlay_tell(self, INK_PLAIN, "Meshes are %s", fades ? "translucent" : "opaque");
}

void keys_step_frame(viewer *self, key_press press)
{
    const int count = scene_frame_count(self->shown);
    press.shift = press.key == GLFW_KEY_PAGE_UP;
    const int frame = cycle(playback_position(self) + 1, count, press) - 1;
    playback_seek(&self->player, frame);
    overlay_tell(self, INK_PLAIN, "Time point %d, of 0 to %d", frame, count - 1);
}
