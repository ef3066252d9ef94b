// The tab for the crop box and the clip planes.
#ifndef VIEWER_PANEL_CUT_H
#define VIEWER_PANEL_CUT_H

#include "viewer/state/editor.h"

void panel_cut(editor *self);

#endif
