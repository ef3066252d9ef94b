// Editing a document by the names in the table of options.
#ifndef DOCUMENT_EDIT_H
#define DOCUMENT_EDIT_H

#include "document/document.h"
#include "document/options.h"

// In the first three, `index` chooses the volume or mesh of an option that is about one, and must
// exist.

// The struct that holds the option's field.
const void *document_settings_of(const document *self, const option *o, int index);

// Sets it from text, or for a list adds an item. A failure changes nothing.
opr_status document_set(document *self, const option *o, int index, const char *text,
                        opr_error *err);

// Puts back the default, and with it that of the options that share its field.
void document_reset(document *self, const option *o, int index);

// Gives the last volume of a loaded document the transfer function in this file, in place of its
// own and the edits of that. A failure changes nothing.
opr_status document_apply_transfer_file(document *self, const char *path, opr_error *err);

// The defaults of the struct that holds the option's field.
const void *default_settings_of(const option *o);

#endif
