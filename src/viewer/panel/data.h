// The Data tab: which volume of its file is read, how, and with which labels.
#ifndef VIEWER_PANEL_DATA_H
#define VIEWER_PANEL_DATA_H

#include "viewer/panel/labels.h"

void panel_data(editor *self, label_table *table, chooser *dialog);

#endif
