#include "viewer/files/saving.h"

#include "base/common.h"
#include "document/save.h"
#include "document/scene_write.h"

#include <stdlib.h>

// ---- Edits ----

// The recovery copy is written before the title marks the edit. So any edit that the user has seen
// marked survives a crash.
void saving_track(saving *self)
{
    editor_store_view(self->edit);
    char *edits = scene_describe_edits(self->edit->doc);
    const bool is_new = !is_same_text(edits, self->seen_edits), was_modified = self->is_modified;
    free(self->seen_edits);
    self->seen_edits = edits;
    self->is_modified =
        !editor_shows_demo(self->edit) && !is_same_text(edits, self->edit->doc->file->saved_edits);
    self->edit->out->overlay_is_stale |= self->is_modified != was_modified;
    if (!self->is_modified)
        recovery_drop(self->rescue);
    else if (is_new || !was_modified)
        recovery_keep(self->rescue, self->edit->doc);
}

static void take_as_saved(saving *self, char *edits)
{
    free(self->edit->doc->file->saved_edits);
    self->edit->doc->file->saved_edits = edits;
    saving_track(self);
}

void saving_mark_clean(saving *self)
{
    take_as_saved(self, scene_describe_edits(self->edit->doc));
}

void saving_mark_recovered(saving *self)
{
    take_as_saved(self, NULL);
}

void saving_begin(saving *self)
{
    self->on_closing = false;
    saving_mark_clean(self);
}

void saving_release(saving *self)
{
    free(self->seen_edits);
}

// ---- Leaving ----

static void ask(saving *self, question which)
{
    self->asking = which;
    self->question_is_new = true;
    self->edit->out->overlay_is_stale = true;
}

// If --save-tf fails, the window stays, so that the function can be saved from the panel.
static void quit(saving *self)
{
    const char *path = self->transfer_path;
    opr_error err;
    self->transfer_path = NULL;
    self->is_closing =
        !path ||
        feedback_check(self->edit->out, document_save_transfer(self->edit->doc, path, &err), &err);
    self->has_failed |= !self->is_closing;
    if (self->is_closing)
        recovery_drop(self->rescue);
}

static void end_departure(saving *self, bool goes)
{
    const departure where = self->pending;
    self->pending = DEPART_NOT;
    if (where == DEPART_TO_OPEN)
        opener_decide(self->queue, goes);
    else if (where == DEPART_TO_QUIT && goes)
        quit(self);
}

void saving_depart(saving *self, departure where)
{
    chooser_close(self->dialog);
    saving_answer(self, ANSWER_CANCEL);
    saving_track(self);
    self->pending = where;
    if (where == DEPART_TO_QUIT && self->on_closing && !editor_shows_demo(self->edit))
        saving_save(self);
    else if (self->is_modified)
        ask(self, ASK_UNSAVED);
    else
        end_departure(self, true);
}

// ---- Saving ----

void saving_save_as(saving *self, const char *path)
{
    editor_store_view(self->edit);
    const opr_status status = document_save(self->edit->doc, path, false, &self->failure);
    feedback_tell_saved(self->edit->out, path, status, &self->failure);
    if (status == OPR_OK) {
        saving_mark_clean(self);
        end_departure(self, true);
    } else if (self->pending) {
        ask(self, ASK_FAILED);
    }
}

void saving_save(saving *self)
{
    const char *path = self->edit->doc->file->path;
    editor_store_view(self->edit);
    if (!path)
        chooser_open(self->dialog, CHOOSE_SCENE);
    else if (!editor_shows_demo(self->edit) && document_would_replace(self->edit->doc, path))
        ask(self, ASK_REPLACE);
    else
        saving_save_as(self, path);
}

void saving_answer(saving *self, answer given)
{
    const question asked = self->asking;
    self->asking = ASK_NOTHING;
    self->edit->out->overlay_is_stale = true;
    if (given == ANSWER_SAVE && asked == ASK_UNSAVED)
        saving_save(self);
    else if (given == ANSWER_SAVE)
        chooser_open(self->dialog, CHOOSE_SCENE);
    else if (given == ANSWER_REPLACE)
        saving_save_as(self, self->edit->doc->file->path);
    else
        end_departure(self, given == ANSWER_DISCARD);
}
