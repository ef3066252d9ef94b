// The tab for the chosen mesh.
#ifndef VIEWER_PANEL_MESH_H
#define VIEWER_PANEL_MESH_H

#include "viewer/files/chooser.h"
#include "viewer/state/editor.h"

void panel_mesh(editor *self, chooser *dialog);

#endif
