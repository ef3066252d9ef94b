// The Slice tab: the layout, where the slices lie, and how the chosen volume shows on them.
#ifndef VIEWER_PANEL_SLICING_H
#define VIEWER_PANEL_SLICING_H

#include "viewer/state/editor.h"

void panel_slicing(editor *self);

#endif
