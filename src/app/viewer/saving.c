#include "app/output.h"
#include "app/paths.h"
#include "app/scene_file.h"
#include "app/viewer/viewer.h"
#include "base/common.h"

#include <stdlib.h>

// ---- Edits ----

static char *describe_edits(const viewer *self)
{
    const snapshot now = viewer_snapshot(self);
    return scene_describe_edits(snapshot_settings(&now));
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

// The copy is on the disk before the title shows the edit, so what was seen survives any end.
void saving_track(viewer *self)
{
    saving *s = &self->save;
    char *edits = describe_edits(self);
    const bool is_new = !is_same_text(edits, s->seen_edits), was_modified = s->is_modified;
    free(s->seen_edits);
    s->seen_edits = edits;
    s->is_modified = !self->shown->is_demo && !is_same_text(edits, s->saved_edits);
    self->overlay_changed |= s->is_modified != was_modified;
    if (!s->is_modified)
        recovery_drop(&self->rescue);
    else if (is_new || !was_modified)
        recovery_keep(self);
}

static void take_as_saved(viewer *self, char *edits)
{
    free(self->save.saved_edits);
    self->save.saved_edits = edits;
    saving_track(self);
}

void saving_mark_clean(viewer *self)
{
    take_as_saved(self, describe_edits(self));
}

void saving_mark_recovered(viewer *self)
{
    take_as_saved(self, NULL);
}

void saving_begin(viewer *self, save_target target)
{
    self->save.target = target;
    self->save.on_closing = false;
    saving_mark_clean(self);
}

void saving_release(saving *self)
{
    free(self->saved_edits);
    free(self->seen_edits);
}

// ---- Leaving ----

static void ask(viewer *self, question which)
{
    self->save.asking = which;
    self->mouse.dragging = DRAG_NONE;
    self->overlay_changed = true;
    if (glfwGetWindowAttrib(self->window, GLFW_ICONIFIED))
        glfwRestoreWindow(self->window);
}

// If --save-tf fails, the window stays, so that the function can be saved from the panel.
static void quit(viewer *self)
{
    const snapshot now = viewer_snapshot(self);
    const char *path = self->now.saved_look;
    opr_error err;
    self->now.saved_look = NULL;
    self->is_closing = !path || overlay_check(self, snapshot_save_look(&now, path, &err), &err);
    self->has_failed |= !self->is_closing;
    if (self->is_closing)
        recovery_drop(&self->rescue);
}

static void end_departure(viewer *self, bool goes)
{
    const departure where = self->save.pending;
    self->save.pending = DEPART_NOT;
    if (where == DEPART_TO_OPEN)
        opener_decide(&self->files, goes);
    else if (where == DEPART_TO_QUIT && goes)
        quit(self);
}

void saving_depart(viewer *self, departure where)
{
    saving *s = &self->save;
    chooser_close(&self->dialog);
    saving_answer(self, ANSWER_CANCEL);
    saving_track(self);
    s->pending = where;
    if (where == DEPART_TO_QUIT && s->on_closing && !self->shown->is_demo)
        saving_save(self);
    else if (s->is_modified)
        ask(self, ASK_UNSAVED);
    else
        end_departure(self, true);
}

// ---- Saving ----

static opr_status write_scene(viewer *self, const char *path, opr_error *err)
{
    save_target *target = &self->save.target;
    const snapshot now = viewer_snapshot(self);
    OPR_TRY(snapshot_check(&now, path, err));
    const settings *described = snapshot_settings(&now);
    const char *kept = path == target->path ? path : kept_text(path);
    if (!kept)
        return opr_fail_memory(err, strlen(path), "a file's name");
    char *text = NULL;
    OPR_TRY(scene_file_text(path, described, &text, err));
    const output to = {OUTPUT_SCENE, .path = path, .run = described,
                       .is_own = target->path && is_same_file(path, target->path) &&
                                 scene_file_checksum(path) == target->checksum};
    const opr_status status = output_write(to, text, strlen(text), err);
    if (status == OPR_OK)
        *target = (save_target){kept, scene_text_checksum(text)};
    free(text);
    return status;
}

void saving_save_as(viewer *self, const char *path)
{
    saving *s = &self->save;
    const opr_status status = write_scene(self, path, &s->failure);
    overlay_tell_saved(self, path, status, &s->failure);
    if (status == OPR_OK) {
        saving_mark_clean(self);
        end_departure(self, true);
    } else if (s->pending) {
        ask(self, ASK_FAILED);
    }
}

void saving_save(viewer *self)
{
    const save_target target = self->save.target;
    const snapshot now = viewer_snapshot(self);
    if (!target.path)
        chooser_open(self, CHOOSE_SCENE);
    else if (!self->shown->is_demo && snapshot_would_replace(&now, target.path, target.checksum))
        ask(self, ASK_REPLACE);
    else
        saving_save_as(self, target.path);
}

void saving_answer(viewer *self, answer given)
{
    const question asked = self->save.asking;
    self->save.asking = ASK_NOTHING;
    self->overlay_changed = true;
    if (given == ANSWER_SAVE && asked == ASK_UNSAVED)
        saving_save(self);
    else if (given == ANSWER_SAVE)
        chooser_open(self, CHOOSE_SCENE);
    else if (given == ANSWER_REPLACE)
        saving_save_as(self, self->save.target.path);
    else
        end_departure(self, given == ANSWER_DISCARD);
}
