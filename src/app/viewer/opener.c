#include "app/paths.h"
#include "app/scene_file.h"
#include "app/viewer/viewer.h"
#include "base/common.h"

#include <sys/stat.h>

void opener_add(opener *self, const char *path, opening how)
{
    if (self->count == OPR_COUNT(self->waiting))
        return;
    self->waiting[self->count].path = kept_text(path);
    self->waiting[self->count].how = how;
    self->count += self->waiting[self->count].path != NULL;
}

static bool starts_scene(const char *path)
{
    const opr_format *format = NULL;
    struct stat info;
    return (stat(path, &info) == 0 && S_ISDIR(info.st_mode)) || is_scene_file(path) ||
           (opr_file_identify(path, &format, NULL) == OPR_OK && format->kind == OPR_FILE_VOLUME);
}

// A file manager lists files in any order, and an implant belongs to the scan that comes with it.
void opener_drop(opener *self, const char *const *paths, int count)
{
    int leader = 0;
    while (count > 1 && leader < count && !starts_scene(paths[leader]))
        leader++;
    if (leader < count)
        opener_add(self, paths[leader], OPENING_REPLACES);
    for (int i = 0; i < count; i++)
        if (i != leader)
            opener_add(self, paths[i], leader < count ? OPENING_FOLLOWS : OPENING_ADDS);
}

static bool is_read(const opener *self)
{
    return self->loading.busy && atomic_load(&self->loading.done);
}

bool opener_is_busy(const viewer *self)
{
    return self->files.count && !(is_read(&self->files) && viewer_is_modal(self));
}

bool opener_has_work(const viewer *self)
{
    return opener_is_busy(self) && (!self->files.loading.busy || is_read(&self->files));
}

void opener_decide(opener *self, bool may_replace)
{
    self->may_replace = may_replace;
    if (!may_replace)
        atomic_store(&self->loading.cancelled, true);
}

static opr_status read_first(void *user, listener heard, opr_error *err)
{
    viewer *self = user;
    opener *files = &self->files;
    const char *path = files->waiting->path;
    files->is_scene = is_scene_file(path);
    if (!files->is_scene)
        return scene_read_part(self->shown, path, heard, &files->incoming, err);
    settings_reset(&files->described);
    OPR_TRY(scene_file_read(path, &files->described, err));
    return scene_load(&files->incoming, &files->described, heard, err);
}

static double aspect_of(const viewer *self)
{
    return fmax(self->width, 1) / fmax(self->height, 1);
}

static opr_status take_scene(viewer *self, opr_error *err)
{
    scene *incoming = &self->files.incoming;
    settings *described = &self->files.described;
    camera eye;
    OPR_TRY(camera_init(&eye, &described->camera, scene_bounds(incoming), aspect_of(self), err));
    self->eye = self->home = eye;
    incoming->heard = self->shown->heard;
    incoming->mesh_revision = self->shown->mesh_revision + 1;
    scene_release(self->shown);
    *self->shown = *incoming;
    memset(incoming, 0, sizeof *incoming);

    // What the command line said about this run still holds.
    described->scene = self->files.waiting->path;
    described->output = self->now.output;
    described->stats = self->now.stats;
    described->saved_look = self->now.saved_look;
    described->backend = self->now.backend;
    described->budget_mib = self->now.budget_mib;
    described->panel = self->show_panel ? TOGGLE_ON : TOGGLE_OFF;
    self->now = *described;
    canvas_release(&self->set.offscreen);
    self->files.had_volume = false;
    viewer_begin_scene(self);
    if (self->files.waiting->how == OPENING_RECOVERS)
        recovery_adopt(self);
    else
        saving_begin(self, (save_target){described->scene, described->scene_checksum});
    return OPR_OK;
}

// What was measured and planned belongs to the volumes that have gone.
static void forget_case(settings *now)
{
    now->view.rulers = now->movie.keyframes = (number_rows){0};
    now->movie.plays = false;
    now->slices = (slice_settings){now->slices.shown, {NAN}, {NAN}};
    now->scene = NULL;
}

// A scan ends the scene, unless it is added, or that has only ever had meshes.
static bool replaces_scene(const viewer *self)
{
    const opener *files = &self->files;
    return files->is_scene || (files->incoming.volume_count &&
                               (self->shown->is_demo ||
                                (files->waiting->how == OPENING_REPLACES && files->had_volume)));
}

static opr_status take_part(viewer *self, bool replaces, opr_error *err)
{
    opener *files = &self->files;
    const bool is_volume = files->incoming.volume_count, is_mesh = files->incoming.mesh_count;
    const bool was_demo = self->shown->is_demo;
    OPR_TRY(scene_merge(self->shown, &files->incoming, replaces, err));
    camera_init(&self->home, &camera_unset, scene_bounds(self->shown), aspect_of(self), NULL);
    viewer_edited(self);
    if (is_mesh) {
        self->mesh = self->shown->mesh_count - 1;
        self->open_tab = TAB_MESH;
    }
    if (is_volume && self->shown->volume_count == 1)
        self->eye = self->home;
    if (replaces)
        forget_case(&self->now);
    if (is_volume) {
        viewer_begin_scene(self);
        self->channel = scene_channel_count(self->shown) -
                        self->shown->volumes[self->shown->volume_count - 1].channel_count;
    }
    // With no file on the command line, --save-scene is meant for the first scan that is opened.
    if (replaces && was_demo)
        saving_mark_clean(self);
    else if (replaces)
        saving_begin(self, (save_target){0});
    return OPR_OK;
}

static opr_status take_first(viewer *self, opr_error *err)
{
    opener *files = &self->files;
    const bool replaces = replaces_scene(self);
    saving_track(self);
    const bool stays_clean = files->is_fresh && files->waiting->how == OPENING_FOLLOWS &&
                             !replaces && !self->save.is_modified && !self->save.target.checksum;
    // A note or an error replaces this.
    overlay_tell(self, INK_PLAIN, "Opened %s", files->waiting->path);
    OPR_TRY(loader_finish(&files->loading, &self->shown->heard.log, err));
    playback_stop(&self->player);
    OPR_TRY(files->is_scene ? take_scene(self, err) : take_part(self, replaces, err));
    files->is_fresh = replaces || stays_clean;
    if (stays_clean) // like files that are named together on the command line
        saving_mark_clean(self);
    return OPR_OK;
}

// If a drop's scan does not open, its implant must not land on the last patient.
static void remove_first(opener *self, bool has_failed)
{
    int gone = 1;
    while (has_failed && self->waiting->how == OPENING_REPLACES && gone < self->count &&
           self->waiting[gone].how == OPENING_FOLLOWS)
        gone++;
    self->count -= gone;
    memmove(self->waiting, self->waiting + gone, (size_t)self->count * sizeof *self->waiting);
}

// The question comes once the file has been read: then a bad file raises none, and edits made
// during a long load are asked about too.
static void finish_first(viewer *self)
{
    opener *files = &self->files;
    const bool is_wanted =
        files->loading.result.status == OPR_OK && !atomic_load(&files->loading.cancelled);
    if (is_wanted && replaces_scene(self) && !files->may_replace)
        saving_depart(self, DEPART_TO_OPEN);
    if (viewer_is_modal(self))
        return;
    opr_error err;
    if (is_wanted && files->is_scene && // the answer may have saved to this very file
        scene_file_checksum(files->waiting->path) != files->described.scene_checksum) {
        loader_finish(&files->loading, &(opr_log){0}, NULL);
    } else if (take_first(self, &err) == OPR_OK) {
        remove_first(files, false);
    } else {
        overlay_check(self, blame_file(files->waiting->path, &err), &err);
        remove_first(files, true);
    }
    files->may_replace = false;
    scene_release(&files->incoming);
}

void opener_advance(viewer *self)
{
    opener *files = &self->files;
    files->had_volume |= self->shown->volume_count > 0;
    if (is_read(files) && !viewer_is_modal(self))
        finish_first(self);
    if (files->count && !files->loading.busy)
        loader_start(&files->loading, read_first, self);
    const int percent = files->loading.busy ? atomic_load(&files->loading.percent) : -1;
    self->overlay_changed |= percent != files->percent_shown;
    files->percent_shown = percent;
}

void opener_release(opener *self)
{
    if (self->loading.busy) {
        atomic_store(&self->loading.cancelled, true);
        loader_finish(&self->loading, &(opr_log){0}, NULL);
        scene_release(&self->incoming);
    }
    self->count = 0;
}
