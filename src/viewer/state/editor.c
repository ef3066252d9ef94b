#include "viewer/state/editor.h"

#include "base/common.h"
#include "document/framing.h"
#include "session/marks.h"

void editor_reset_selection(editor *self)
{
    const cut_settings *cuts = &self->doc->volumes->settings.cuts;
    self->chosen = (selection){.mesh = self->chosen.mesh,
                               .plane = -1,
                               .own_cuts = self->doc->volume_count &&
                                           (cuts->crop.is_set || cuts->planes.count)};
    editor_edited(self);
}

// The outline and the marker are on by default in a window only, so a scene file that leaves them
// out has none.
void editor_begin_scene(editor *self, const camera *eye, bool is_from_scene_file)
{
    scene_settings *settings = &self->doc->settings;
    if (!settings->view.box)
        settings->view.box = is_from_scene_file ? TOGGLE_OFF : TOGGLE_ON;
    if (!settings->view.marker && !is_from_scene_file && settings->overlay != TOGGLE_OFF)
        settings->view.marker = TOGGLE_ON;
    if (settings->slices.opens_with_column && !settings->slices.layout) {
        opr_error err;
        settings->slices.layout = LAYOUT_SIDE;
        if (!feedback_check(self->out, document_load_slices(self->doc, &err), &err))
            settings->slices.layout = LAYOUT_DEFAULT;
    }
    settings->slices.opens_with_column = false;
    self->last_panes = settings->slices.layout == LAYOUT_FOUR ? LAYOUT_FOUR : LAYOUT_SIDE;
    self->eye = self->home = *eye;
    editor_reset_selection(self);
}

const captions *editor_captions(editor *self)
{
    if (self->spheres_revision != self->revision)
        captions_write(self->doc, &self->spheres);
    self->spheres_revision = self->revision;
    return &self->spheres;
}

void editor_store_view(editor *self)
{
    self->doc->settings.camera = camera_describe(&self->eye);
    if (self->size[0] && self->size[1])
        memcpy(self->doc->settings.size, self->size, sizeof self->size);
}

void editor_record(editor *self)
{
    if (self->edits.count && self->recorded_revision == self->revision)
        return;
    self->recorded_revision = self->revision;
    editor_store_view(self);
    history_record(&self->edits, self->doc);
}

void editor_step(editor *self, int direction)
{
    editor_record(self);
    if (!history_can_step(&self->edits, direction)) {
        feedback_tell(self->out, INK_PLAIN, "There is nothing to %s",
                      direction < 0 ? "undo" : "redo");
        return;
    }
    const document_file *file = self->doc->file;
    const int channels = document_channel_count(self->doc), volumes = self->doc->volume_count;
    opr_error err;
    editor_store_view(self);
    if (!feedback_check(self->out, history_step(&self->edits, self->doc, direction, &err), &err))
        return;
    const bool is_other_scene = self->doc->file != file;
    camera stored;
    if (is_other_scene && document_camera(self->doc, &stored, NULL) == OPR_OK)
        self->eye = stored;
    if (is_other_scene) {
        char name[256];
        editor_name(self, name, sizeof name);
        feedback_tell(self->out, INK_PLAIN, "%s to the scene of %s", direction < 0 ? "Back" : "On",
                      name);
    }
    if (is_other_scene || self->doc->volume_count != volumes ||
        document_channel_count(self->doc) != channels) {
        editor_fit_home(self);
        editor_reset_selection(self);
    }
    editor_edited(self);
}

void editor_name(const editor *self, char *name, size_t size)
{
    const document *doc = self->doc;
    snprintf(name, size, "%s", doc->volume_count ? doc->volumes->name : doc->meshes->name);
    for (int i = 1; i < doc->volume_count; i++)
        snprintf(name + strlen(name), size - strlen(name), ", %s", doc->volumes[i].name);
}

void editor_toggle_tool(editor *self, tool wanted)
{
    self->chosen.left_tool = self->chosen.left_tool == wanted ? TOOL_ORBIT : wanted;
    self->chosen.click_count = 0;
}

// ---- The camera ----

void editor_look_along(editor *self, int axis, bool opposite)
{
    double back[3] = {0, 0, 0};
    back[axis] = (axis == 1) == opposite ? 1 : -1; // the front is towards -y
    camera_look_from(&self->eye, back, axis == 2 ? (double[]){0, -1, 0} : (double[]){0, 0, 1});
    self->out->picture_is_stale = true;
}

void editor_toggle_projection(editor *self)
{
    camera_toggle_projection(&self->eye);
    feedback_tell(self->out, INK_PLAIN,
                  self->eye.ortho_height > 0 ? "Orthographic" : "Perspective");
    self->out->picture_is_stale = true;
}

void editor_go_home(editor *self)
{
    self->eye = self->home;
    self->out->picture_is_stale = true;
}

void editor_fit_home(editor *self)
{
    document_fit_camera(
        self->doc, &default_scene_settings.camera,
        layout_aspect(self->doc->settings.slices.layout, self->size[0], self->size[1]), &self->home,
        NULL);
}

// ---- Channels ----

chosen_channel editor_channel(const editor *self, int channel)
{
    document *doc = self->doc;
    chosen_channel found = {.place = channel};
    found.item = &doc->volumes[document_find_channel(doc, &found.place)];
    found.number = found.item->channels.numbers[found.place];
    found.transfer = found.item->transfers->of[found.place];
    return found;
}

const histogram_sample *editor_histogram(editor *self, int channel)
{
    const chosen_channel one = editor_channel(self, channel);
    histogram_sample_update(&self->samples[channel], one.item, one.place, self->time_moves);
    return &self->samples[channel];
}
