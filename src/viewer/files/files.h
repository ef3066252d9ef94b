// The window's dealings with files: it joins the dialog, opening, saving, recovery and exports.
#ifndef VIEWER_FILES_FILES_H
#define VIEWER_FILES_FILES_H

#include "viewer/files/export_job.h"
#include "viewer/files/saving.h"
#include "viewer/state/panes.h"

typedef struct file_tasks {
    editor *edit;
    const window_layout *layout;
    chooser dialog;
    opener queue;
    saving save;
    recovery rescue;
    export_job job;

    bool is_fresh;   // the scene is the one that the present drop has brought
    bool had_volume; // so the scene's meshes belong to a scan, even if that has been closed
    int percent_shown;
} file_tasks;

// `self` is all zeros.
void files_connect(file_tasks *self, editor *edit, const window_layout *layout);
// An export must have ended.
void files_release(file_tasks *self);

// A dialog or a question has all the input.
static inline bool files_are_modal(const file_tasks *self)
{
    return self->dialog.wanted || self->save.asking;
}

void files_accept_dialog(file_tasks *self);
// Also ends whatever was waiting for the scene to be saved.
void files_cancel_dialog(file_tasks *self);

bool files_offer_recovery(const file_tasks *self);
void files_restore(file_tasks *self);

// A file that has been read waits while a dialog is open, and counts as neither of these.
bool files_are_opening(const file_tasks *self);
bool files_have_work(const file_tasks *self);

// Takes a file that has been read into the document, and starts on the next. Returns whether it
// took one.
bool files_advance(file_tasks *self);

#endif
