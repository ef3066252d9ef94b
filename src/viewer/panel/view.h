// The tab for the cursor, the rulers, the annotations and the camera.
#ifndef VIEWER_PANEL_VIEW_H
#define VIEWER_PANEL_VIEW_H

#include "viewer/state/editor.h"

void panel_view(editor *self);

#endif
