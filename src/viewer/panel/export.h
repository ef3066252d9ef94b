// The tab for pictures and movies.
#ifndef VIEWER_PANEL_EXPORT_H
#define VIEWER_PANEL_EXPORT_H

#include "viewer/files/chooser.h"
#include "viewer/files/export_job.h"
#include "viewer/state/panes.h"

void panel_export(editor *self, export_job *job, chooser *dialog, const window_layout *layout);

#endif
