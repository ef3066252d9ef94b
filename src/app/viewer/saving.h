// Which file the scene belongs to, whether it has unsaved edits, and the questions that keep edits
// and other scenes from being lost. ../panel/question.c shows those.
#ifndef APP_VIEWER_SAVING_H
#define APP_VIEWER_SAVING_H

#include <opalray/opalray.h>

typedef struct viewer viewer;

// What is to happen once the scene is saved or given up.
typedef enum departure { DEPART_NOT, DEPART_TO_QUIT, DEPART_TO_OPEN } departure;

typedef enum question {
    ASK_NOTHING,
    ASK_UNSAVED, // there are edits
    ASK_REPLACE, // the target holds a scene that this window has neither read nor written
    ASK_FAILED,  // the scene could not be saved
} question;

typedef enum answer {
    ANSWER_CANCEL,
    ANSWER_SAVE, // under a new name, unless the question is ASK_UNSAVED
    ANSWER_REPLACE,
    ANSWER_DISCARD,
} answer;

typedef struct save_target {
    const char *path;  // NULL until the scene has a name
    uint32_t checksum; // of what this window last read from it or wrote to it; 0 for nothing
} save_target;

typedef struct saving {
    save_target target;
    bool on_closing; // as --save-scene asks

    // Both are from scene_describe_edits(). Recovered edits have no saved state to go back to.
    char *saved_edits, *seen_edits;
    bool is_modified;

    question asking;
    departure pending;
    opr_error failure; // for ASK_FAILED
} saving;

// The scene that shows has just been opened, and belongs to that target.
void saving_begin(viewer *self, save_target target);
void saving_release(saving *self);

// The present state counts as having no edits, or as having some whatever is undone.
void saving_mark_clean(viewer *self);
void saving_mark_recovered(viewer *self);

// Brings `is_modified` and the recovery copy up to date.
void saving_track(viewer *self);

// This asks for a name if there is none, and before it replaces another scene.
void saving_save(viewer *self);
// To a name that the user has chosen and confirmed, which becomes the target.
void saving_save_as(viewer *self, const char *path);

// Quits, or lets the opener replace the scene, as soon as that loses nothing or the user agrees.
void saving_depart(viewer *self, departure where);

// ANSWER_CANCEL also ends a departure that was waiting for a file's name.
void saving_answer(viewer *self, answer given);

#endif
