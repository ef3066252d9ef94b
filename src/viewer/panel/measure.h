// The Measure tab: the tools, and the marks that they have left.
#ifndef VIEWER_PANEL_MEASURE_H
#define VIEWER_PANEL_MEASURE_H

#include "viewer/files/chooser.h"
#include "viewer/state/editor.h"

void panel_measure(editor *self, chooser *dialog);

#endif
