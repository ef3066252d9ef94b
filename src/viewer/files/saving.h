// Whether the scene has unsaved edits, and the questions that keep edits
// and other scenes from being lost. ../panel/question.c shows those.
#ifndef VIEWER_FILES_SAVING_H
#define VIEWER_FILES_SAVING_H

#include "viewer/files/chooser.h"
#include "viewer/files/opener.h"
#include "viewer/files/recovery.h"
#include "viewer/state/editor.h"

// What is to happen once the scene is saved or given up.
typedef enum departure { DEPART_NOT, DEPART_TO_QUIT, DEPART_TO_OPEN } departure;

typedef enum question {
    ASK_NOTHING,
    ASK_UNSAVED, // there are edits
    ASK_REPLACE, // its file holds a scene that this window has neither read nor written
    ASK_FAILED,  // the scene could not be saved
} question;

typedef enum answer {
    ANSWER_CANCEL,
    ANSWER_SAVE, // under a new name, unless the question is ASK_UNSAVED
    ANSWER_REPLACE,
    ANSWER_DISCARD,
} answer;

typedef struct saving {
    editor *edit;
    chooser *dialog;  // asks for a name
    recovery *rescue; // keeps the unsaved edits
    opener *queue;    // waits for leave to replace the scene

    bool on_closing;           // save the scene then, as --save-scene asks
    const char *transfer_path; // and the transfer function, as --save-tf does
    bool has_failed;           // to write that

    char *seen_edits; // scene_describe_edits(), when it was last looked at
    bool is_modified;

    question asking;
    bool question_is_new; // until the window has come forward for it
    departure pending;
    opr_error failure; // for ASK_FAILED
    bool is_closing;
} saving;

// Another scene has just been opened.
void saving_begin(saving *self);
void saving_release(saving *self);

// The first makes the present state the saved one. After the second no state is: recovered edits
// stay unsaved until they are written.
void saving_mark_clean(saving *self);
void saving_mark_recovered(saving *self);

// Brings `is_modified` and the recovery copy up to date.
void saving_track(saving *self);

// This asks for a name if there is none, and before it replaces another scene.
void saving_save(saving *self);
// To a name that the user has chosen and confirmed, which becomes the scene's file.
void saving_save_as(saving *self, const char *path);

// Quits, or lets the opener replace the scene, as soon as that loses nothing or the user agrees.
void saving_depart(saving *self, departure where);

// ANSWER_CANCEL also ends a departure that was waiting for a file's name.
void saving_answer(saving *self, answer given);

#endif
