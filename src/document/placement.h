// Finds why a mesh misses the volume.
#ifndef DOCUMENT_PLACEMENT_H
#define DOCUMENT_PLACEMENT_H

#include "document/mesh.h"

// Writes a hint that names the option to put it inside, or returns false if it needs none.
bool explain_placement(const document_mesh *item, bounds box, char *hint, size_t size);

#endif
