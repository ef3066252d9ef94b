// The dialog for choosing a file.
#ifndef VIEWER_PANEL_DIALOG_H
#define VIEWER_PANEL_DIALOG_H

#include "viewer/files/files.h"

void panel_dialog(file_tasks *files);

#endif
