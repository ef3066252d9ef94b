// Events wait in one queue and are taken in order, so they mean the same however slow a frame is.
#ifndef VIEWER_INPUT_H
#define VIEWER_INPUT_H

#include "viewer/viewer.h"

void input_attach(viewer *self);
// Acts on the events that have arrived.
void input_apply(viewer *self);
// Whether any of them should not wait for a slow frame.
bool input_is_urgent(const viewer *self);

#endif
