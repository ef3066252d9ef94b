// The changes that have the chosen volume, or its labels, read again. One that fails says why and
// changes nothing.
#ifndef VIEWER_TOOLS_EDIT_SOURCE_H
#define VIEWER_TOOLS_EDIT_SOURCE_H

#include "viewer/state/editor.h"

// Sets one of the volume's options from text, or with none puts back its default.
void edits_set_option(editor *self, const char *option_name, const char *text);

// Other values need a look of their own, so the volume's is not kept.
void edits_take_offer(editor *self, const offer *wanted);

// Without a path it takes them off. `series` may be NULL.
void edits_attach_labels(editor *self, const char *path, const char *series);

// `labels` are all that it has, rising. Hides or shows those from `first` to `last` among them.
void edits_show_labels(editor *self, const label_measure *labels, size_t count, size_t first,
                       size_t last, bool shows);

#endif
