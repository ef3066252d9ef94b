// Finds why a mesh misses the volume.
#ifndef APP_PLACEMENT_H
#define APP_PLACEMENT_H

#include "app/scene.h"

// Writes a hint that names the option to put it inside, or returns false if it needs none.
bool explain_placement(const scene_mesh *item, const opr_volume *volume, char *hint, size_t size);

#endif
