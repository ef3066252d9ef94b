// What is drawn over the picture: annotations, the panel and the on-screen display.
#ifndef VIEWER_OVERLAY_H
#define VIEWER_OVERLAY_H

#include "viewer/viewer.h"

void overlay_draw(viewer *self);

#endif
