// The tab for the depth modes and each stage's time.
#ifndef VIEWER_PANEL_SPEED_H
#define VIEWER_PANEL_SPEED_H

#include "viewer/state/editor.h"
#include "viewer/state/timings.h"

void panel_speed(editor *self, scene_renderer *renderer, timings *times, bool *show_timings);

#endif
