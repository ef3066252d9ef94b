// The chosen volume's labels: attaching, listing, hiding and measuring them.
#ifndef VIEWER_PANEL_LABELS_H
#define VIEWER_PANEL_LABELS_H

#include "viewer/files/chooser.h"
#include "viewer/state/editor.h"

// It is listed anew after each edit.
typedef struct label_table {
    label_measure *all;
    size_t count;
    unsigned revision;
    int channel;
    int64_t chosen;                 // 0 for none
    char measured[MARK_TEXT_BYTES]; // of that one; empty until it has been
} label_table;

void panel_labels(editor *self, label_table *table, chooser *dialog);
void label_table_release(label_table *self);

#endif
