// The tab for the volume property of the chosen volume and channel.
#ifndef VIEWER_PANEL_PROPERTY_H
#define VIEWER_PANEL_PROPERTY_H

#include "viewer/files/chooser.h"
#include "viewer/state/editor.h"

void panel_property(editor *self, chooser *dialog);

#endif
