// The values that a volume without a colour map shows as black and as white on slices.
#ifndef DOCUMENT_SLICE_WINDOW_H
#define DOCUMENT_SLICE_WINDOW_H

#include "document/volume.h"

// Those that radiologists use, in Hounsfield units.
typedef struct ct_window {
    const char *name;
    double width, level;
} ct_window;

enum { CT_WINDOWS = 6 };
extern const ct_window ct_windows[CT_WINDOWS];

// Whether its slices are grey, or for RGB in its own colours, and not in a function's.
bool slices_use_window(const document_volume *item, bool is_overlay);

// Fits greys to its values, unless that has been done or none are needed.
opr_status slice_window_load(document_volume *item, opr_error *err);

// After that: as set, or else the file's, or else those; for a CT, the first of its windows.
// `place` is among its channels.
void slice_window_of(const document_volume *item, int place, double range[2]);

#endif
