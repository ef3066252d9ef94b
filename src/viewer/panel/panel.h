// The side panel, the slices, the handles and the dialogs. They are built anew for each event and
// each frame. This file hands each tab the parts of the window that it needs.
#ifndef VIEWER_PANEL_PANEL_H
#define VIEWER_PANEL_PANEL_H

#include "viewer/files/files.h"
#include "viewer/panel/labels.h"
#include "viewer/panel/slices.h"
#include "viewer/state/playback.h"
#include "viewer/state/timings.h"
#include "viewer/tools/handles.h"
#include "viewer/tools/lasso.h"

typedef struct panel {
    editor *edit;
    const window_layout *layout;
    file_tasks *files;
    playback *player;
    scene_renderer *renderer;
    timings *times;
    const handle *grip; // under the pointer
    const lasso *outline;
    bool *show_timings;

    label_table labels;
    slices sections;
    canvas sides; // the panel and the slices, as last drawn
    bool has_sides;
    unsigned sides_revision;
    bool moves; // it changes with every frame, or reaches over the picture
} panel;

void panel_build(panel *self, double time_ms);
void panel_draw(panel *self, bool only_camera_moved);
void panel_release(panel *self);

#endif
