// Choosing a file to open or to write. ../panel/dialog.c shows it.
#ifndef VIEWER_FILES_CHOOSER_H
#define VIEWER_FILES_CHOOSER_H

#include "document/document.h"
#include "viewer/files/listing.h"

#include <opalray/session.h>

#include <limits.h>

typedef enum errand {
    CHOOSE_NOTHING,
    CHOOSE_TO_OPEN,
    CHOOSE_TO_ADD,
    CHOOSE_LABELS,
    CHOOSE_SCENE, // from here on a file is written
    CHOOSE_TRANSFER,
    CHOOSE_TRANSFORM,
    CHOOSE_MESH,
    CHOOSE_MEASUREMENTS,
    CHOOSE_PICTURE,
    CHOOSE_MOVIE,
} errand;

typedef struct chooser {
    errand wanted;
    char folder[PATH_MAX], name[PATH_MAX];
    char series[256]; // of that folder, in place of a name; or empty
    listing held;
    int visit;                 // changes whenever `name` is set from here
    const char *remark;        // why the name was not taken, or NULL
    opr_error refusal;         // which the remark may point into
    int visit_shown;           // when the dialog was last built
    char questioned[PATH_MAX]; // the file that is replaced if it is chosen once more
} chooser;

void chooser_open(chooser *dialog, errand wanted);
void chooser_close(chooser *self);
void chooser_set_name(chooser *self, const char *name);
void chooser_set_series(chooser *self, const char *series);

// Enters `name` if it is a folder. Otherwise, if the document may be written there, it closes and
// returns the errand for `path`. Without a name it takes the folder itself. `movie` says which
// frames would be written.
errand chooser_accept(chooser *dialog, const document *doc, const opr_export_params *movie,
                      char path[PATH_MAX]);

#endif
