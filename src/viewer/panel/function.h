// The editor of a transfer function: its opacity over the histogram, and its colours below that.
#ifndef VIEWER_PANEL_FUNCTION_H
#define VIEWER_PANEL_FUNCTION_H

#include "viewer/state/editor.h"

void panel_function(editor *self);

#endif
