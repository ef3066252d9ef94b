// The keys that edit the document. Those about the volume property change every volume, or the one
// that shows alone.
#ifndef VIEWER_TOOLS_SCENE_KEYS_H
#define VIEWER_TOOLS_SCENE_KEYS_H

#include "viewer/state/editor.h"

typedef struct key_press {
    int key; // GLFW's
    bool shift, control;
} key_press;

typedef void edit_key(editor *self, key_press press);
edit_key keys_restyle, keys_step_source, keys_cut, keys_step_solo, keys_fade_meshes;

#endif
