// What each key does. One table drives both the keys and their help.
#ifndef VIEWER_KEYS_H
#define VIEWER_KEYS_H

#include "viewer/text_box.h"
#include "viewer/tools/scene_keys.h"
#include "viewer/viewer.h"

void keys_press(viewer *self, key_press press);
void keys_describe(text_box *box);

#endif
