// Lists of labels as users write them, such as "0,3,7-9".
#ifndef DOCUMENT_LABEL_LIST_H
#define DOCUMENT_LABEL_LIST_H

#include <opalray/render.h>

enum { MAX_LISTED_LABELS = 1 << 16 };

// Counts the labels, and writes them to `styles` unless that is NULL. A bad list has none.
size_t labels_in_list(const char *list, opr_label_style *styles);

#endif
