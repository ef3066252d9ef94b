#include "app/paths.h"
#include "app/scene_file.h"
#include "app/viewer/viewer.h"
#include "util/common.h"

void opener_add(opener *self, const char *path, opening how)
{
    if (self->count == OPR_COUNT(self->waiting))
        return;
    self->waiting[self->count].path = kept_text(path);
    self->waiting[self->count].how = how;
    self->count += self->waiting[self->count].path != NULL;
}

bool opener_has_work(const opener *self)
{
    return self->loading.busy ? atomic_load(&self->loading.done) : self->count > 0;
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
    described->saved_scene = self->now.saved_scene;
    described->backend = self->now.backend;
    described->budget_mib = self->now.budget_mib;
    described->panel = self->show_panel ? TOGGLE_ON : TOGGLE_OFF;
    self->now = *described;
    canvas_release(&self->set.offscreen);
    viewer_begin_scene(self);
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

static opr_status take_part(viewer *self, opr_error *err)
{
    opener *files = &self->files;
    const opening how = files->waiting->how;
    const bool is_volume = files->incoming.volume_count, is_mesh = files->incoming.mesh_count;
    const bool replaces = (how != OPENING_ADDS && !files->has_replaced) || self->shown->is_demo;
    OPR_TRY(scene_merge(self->shown, &files->incoming, replaces, err));
    files->has_replaced |= is_volume;
    camera_init(&self->home, &camera_unset, scene_bounds(self->shown), aspect_of(self), NULL);
    viewer_edited(self);
    if (is_mesh) {
        self->mesh = self->shown->mesh_count - 1;
        self->open_tab = TAB_MESH;
    }
    if (is_volume && replaces) {
        self->eye = self->home;
        forget_case(&self->now);
    }
    if (is_volume) {
        viewer_begin_scene(self);
        self->channel = scene_channel_count(self->shown) -
                        self->shown->volumes[self->shown->volume_count - 1].channel_count;
    }
    return OPR_OK;
}

static opr_status take_first(viewer *self, opr_error *err)
{
    opener *files = &self->files;
    // A note or an error replaces this.
    overlay_tell(self, INK_PLAIN, "Opened %s", files->waiting->path);
    files->has_replaced &= files->waiting->how == OPENING_FOLLOWS;
    OPR_TRY(loader_finish(&files->loading, &self->shown->heard.log, err));
    playback_stop(&self->player);
    return (files->is_scene ? take_scene : take_part)(self, err);
}

void opener_advance(viewer *self)
{
    opener *files = &self->files;
    if (files->loading.busy && atomic_load(&files->loading.done)) {
        opr_error err;
        if (take_first(self, &err) != OPR_OK)
            overlay_check(self, blame_file(files->waiting->path, &err), &err);
        scene_release(&files->incoming);
        memmove(files->waiting, files->waiting + 1,
                (size_t)--files->count * sizeof *files->waiting);
    }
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
