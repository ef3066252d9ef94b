// Choosing a file to open or to write, and doing that. ../panel/dialog.c shows it.
#ifndef APP_VIEWER_CHOOSER_H
#define APP_VIEWER_CHOOSER_H

#include <opalray/opalray.h>

#include <limits.h>

typedef struct viewer viewer;

typedef enum errand {
    CHOOSE_NOTHING,
    CHOOSE_TO_OPEN,
    CHOOSE_TO_ADD,
    CHOOSE_SCENE, // from here on a file is written
    CHOOSE_LOOK,
    CHOOSE_PICTURE,
    CHOOSE_MOVIE,
} errand;

typedef struct chooser {
    errand wanted;
    char folder[PATH_MAX], name[PATH_MAX];
    char **entries; // folders first, each ending in a slash
    int entry_count;
    int visit;                 // changes whenever `name` is set from here
    const char *remark;        // why the name was not taken, or NULL
    opr_error refusal;         // which the remark may point into
    char questioned[PATH_MAX]; // the file that is replaced if it is chosen once more
} chooser;

void chooser_open(viewer *self, errand wanted);
void chooser_close(chooser *self);
// Also ends whatever was waiting for the scene to be saved.
void chooser_cancel(viewer *self);
void chooser_set_name(chooser *self, const char *name);

// Enters `name` if it is a folder, or else takes it and closes. Without a name, it opens the folder
// itself.
void chooser_accept(viewer *self);

#endif
