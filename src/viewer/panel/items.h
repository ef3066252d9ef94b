// The list of volumes, channels and meshes.
#ifndef VIEWER_PANEL_ITEMS_H
#define VIEWER_PANEL_ITEMS_H

#include "viewer/state/editor.h"

// Nothing can be removed while files are being opened, since they may be meant for it.
void panel_items(editor *self, bool is_opening);

#endif
