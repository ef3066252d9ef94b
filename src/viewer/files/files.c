#include "viewer/files/files.h"

#include "base/common.h"
#include "document/edit.h"
#include "document/framing.h"
#include "document/measure_report.h"
#include "document/mesh_export.h"
#include "document/output.h"
#include "document/paths.h"
#include "document/save.h"
#include "document/scene_format.h"
#include "viewer/tools/edit_source.h"

void files_connect(file_tasks *self, editor *edit, const window_layout *layout)
{
    self->edit = edit;
    self->layout = layout;
    self->rescue.out = edit->out;
    self->save = (saving){
        .edit = edit, .dialog = &self->dialog, .rescue = &self->rescue, .queue = &self->queue};
}

void files_release(file_tasks *self)
{
    recovery_release(&self->rescue);
    saving_release(&self->save);
    opener_release(&self->queue);
    chooser_close(&self->dialog);
}

// ---- The dialog ----

static void save_transfer(editor *edit, const char *path)
{
    opr_error err;
    // Without a volume, the second says so.
    const opr_status status =
        edit->doc->volume_count
            ? output_write_transfer(path, edit->doc,
                                    editor_channel(edit, edit->chosen.channel).transfer, &err)
            : document_save_transfer(edit->doc, path, &err);
    feedback_tell_saved(edit->out, path, status, &err);
}

static void save_plan(editor *edit, errand wanted, const char *path)
{
    opr_error err;
    const opr_status status =
        wanted == CHOOSE_MEASUREMENTS
            ? document_save_measurements(edit->doc, path, &err)
            : (wanted == CHOOSE_MESH ? document_save_mesh : document_save_transform)(
                  edit->doc, edit->chosen.mesh, path, &err);
    feedback_tell_saved(edit->out, path, status, &err);
}

void files_accept_dialog(file_tasks *self)
{
    char path[PATH_MAX];
    int size[2];
    const opr_export_params movie = export_job_params(&self->job, true);
    const errand wanted = chooser_accept(&self->dialog, self->edit->doc, &movie, path);
    const char *series = *self->dialog.name ? NULL : self->dialog.series;
    picture_size(self->layout, size);
    if (wanted == CHOOSE_TO_OPEN || wanted == CHOOSE_TO_ADD)
        opener_add(&self->queue, path, series,
                   wanted == CHOOSE_TO_ADD ? OPENING_ADDS : OPENING_REPLACES);
    else if (wanted == CHOOSE_LABELS)
        edits_attach_labels(self->edit, path, series);
    else if (wanted == CHOOSE_SCENE)
        saving_save_as(&self->save, path);
    else if (wanted == CHOOSE_TRANSFER)
        save_transfer(self->edit, path);
    else if (wanted >= CHOOSE_PICTURE)
        export_job_start(&self->job, self->edit, size, path, wanted == CHOOSE_MOVIE);
    else if (wanted != CHOOSE_NOTHING)
        save_plan(self->edit, wanted, path);
}

void files_cancel_dialog(file_tasks *self)
{
    chooser_close(&self->dialog);
    saving_answer(&self->save, ANSWER_CANCEL);
}

// ---- Recovery ----

bool files_offer_recovery(const file_tasks *self)
{
    return *self->rescue.offered.path && !self->queue.count && !files_are_modal(self);
}

void files_restore(file_tasks *self)
{
    if (files_offer_recovery(self))
        opener_add(&self->queue, self->rescue.offered.path, NULL, OPENING_RECOVERS);
}

// ---- Opening ----

bool files_are_opening(const file_tasks *self)
{
    return self->queue.count && !(opener_is_read(&self->queue) && files_are_modal(self));
}

bool files_have_work(const file_tasks *self)
{
    return files_are_opening(self) && (!self->queue.loading.busy || opener_is_read(&self->queue));
}

// A scan ends the scene, unless it is added, or that has only ever had meshes.
static bool replaces_scene(const file_tasks *self)
{
    const opener *queue = &self->queue;
    return queue->kind == ARRIVED_SCENE ||
           (queue->kind == ARRIVED_VOLUME &&
            (editor_shows_demo(self->edit) ||
             (queue->waiting->how == OPENING_REPLACES && self->had_volume)));
}

static opr_status take_scene(file_tasks *self, opr_error *err)
{
    editor *edit = self->edit;
    document *incoming = self->queue.incoming;
    camera eye;
    memcpy(incoming->settings.size, edit->size, sizeof edit->size);
    OPR_TRY(document_camera(incoming, &eye, err));
    incoming->settings.panel = self->layout->show_panel ? TOGGLE_ON : TOGGLE_OFF;
    document_swap(edit->doc, incoming);
    self->had_volume = false;
    editor_begin_scene(edit, &eye, true);
    saving_begin(&self->save);
    if (self->queue.waiting->how == OPENING_RECOVERS) {
        // Undoing it would leave a scene without edits, and so delete the only copy of these.
        history_clear(&edit->edits);
        recovery_adopt(&self->rescue, edit->doc);
        saving_mark_recovered(&self->save);
    }
    return OPR_OK;
}

// What was cut, measured and planned belongs to the volumes that go.
static void clear_case(document *doc)
{
    scene_settings *settings = &doc->settings;
    while (doc->mesh_count)
        document_remove_mesh(doc, doc->mesh_count - 1);
    while (doc->volume_count)
        document_remove_volume(doc, doc->volume_count - 1);
    settings->cuts = default_scene_settings.cuts;
    for (int kind = 0; kind < MARK_KINDS; kind++)
        settings->marks[kind].count = 0;
    settings->movie.keyframes.count = 0;
    settings->movie.plays = false;
    settings->slices = (slice_settings){.layout = settings->slices.layout,
                                        .crosshair = settings->slices.crosshair};
}

static opr_status take_volume(file_tasks *self, bool replaces, opr_error *err)
{
    editor *edit = self->edit;
    document *doc = edit->doc;
    const document_volume *item = self->queue.incoming->volumes;
    const bool was_demo = editor_shows_demo(edit);
    const document_file before = *doc->file;
    if (replaces) {
        OPR_TRY(document_leave_file(doc, err));
        clear_case(doc);
    }
    OPR_TRY(document_take_volume(doc, item, err));
    if (!feedback_check(edit->out, document_load_slices(doc, err), err))
        doc->settings.slices.layout = doc->settings.slices.plane = LAYOUT_DEFAULT;
    editor_fit_home(edit);
    if (doc->volume_count == 1)
        editor_go_home(edit);
    editor_reset_selection(edit);
    edit->chosen.channel = document_channel_count(doc) - item->channels.count;
    if (was_demo) { // with no file on the command line, --save-scene is meant for the first scan
        *doc->file = (document_file){.path = before.path, .checksum = before.checksum};
        saving_mark_clean(&self->save);
    } else if (replaces) {
        saving_begin(&self->save);
    }
    return OPR_OK;
}

static opr_status take_mesh(editor *edit, const document *incoming, opr_error *err)
{
    OPR_TRY(document_take_mesh(edit->doc, incoming->meshes, err));
    editor_fit_home(edit);
    edit->chosen.mesh = edit->doc->mesh_count - 1;
    edit->chosen.open_tab = TAB_MESH;
    return OPR_OK;
}

static opr_status take_first(file_tasks *self, opr_error *err)
{
    editor *edit = self->edit;
    opener *queue = &self->queue;
    // A note or an error replaces this.
    feedback_tell(edit->out, INK_PLAIN, "Opened %s", queue->waiting->path);
    OPR_TRY(loader_finish(&queue->loading, &edit->doc->context.log, err));
    const bool replaces = replaces_scene(self);
    saving_track(&self->save);
    const bool stays_clean = self->is_fresh && queue->waiting->how == OPENING_FOLLOWS &&
                             !replaces && !self->save.is_modified && !edit->doc->file->checksum;
    editor_edited(edit);
    editor_record(edit); // with the camera as it is, for undo to come back to
    if (queue->kind == ARRIVED_SCENE)
        OPR_TRY(take_scene(self, err));
    else if (queue->kind == ARRIVED_VOLUME)
        OPR_TRY(take_volume(self, replaces, err));
    else if (queue->kind == ARRIVED_MESH)
        OPR_TRY(take_mesh(edit, queue->incoming, err));
    else // to what is now the last volume, which may have changed since the file was tried
        OPR_TRY(document_apply_transfer_file(edit->doc, queue->waiting->path, err));
    editor_edited(edit);
    self->is_fresh = replaces || stays_clean;
    if (stays_clean) // like files that are named together on the command line
        saving_mark_clean(&self->save);
    return OPR_OK;
}

// The question comes once the file has been read: then a bad file raises none, and edits made
// during a long load are asked about too.
static bool finish_first(file_tasks *self)
{
    opener *queue = &self->queue;
    const bool is_wanted =
        queue->loading.result.status == OPR_OK && !atomic_load(&queue->loading.cancelled);
    if (is_wanted && replaces_scene(self) && !queue->may_replace)
        saving_depart(&self->save, DEPART_TO_OPEN);
    if (files_are_modal(self))
        return false;
    if (is_wanted && queue->kind == ARRIVED_SCENE && // the answer may have saved to this very file
        scene_file_checksum(queue->waiting->path) != queue->incoming->file->checksum) {
        loader_finish(&queue->loading, &(opr_log){0}, NULL);
        opener_forget_result(queue);
        return false;
    }
    opr_error err;
    const bool is_taken = take_first(self, &err) == OPR_OK;
    if (!is_taken)
        feedback_check(self->edit->out, blame_file(queue->waiting->path, &err), &err);
    opener_remove_first(queue, !is_taken);
    return is_taken;
}

bool files_advance(file_tasks *self)
{
    opener *queue = &self->queue;
    self->had_volume |= self->edit->doc->volume_count > 0;
    const bool has_taken = opener_is_read(queue) && !files_are_modal(self) && finish_first(self);
    opener_start(queue, self->edit->doc);
    const int percent = queue->loading.busy ? atomic_load(&queue->loading.percent) : -1;
    self->edit->out->overlay_is_stale |= percent != self->percent_shown;
    self->percent_shown = percent;
    return has_taken;
}
