// Brings a scene that an older release saved up to the present format.
#ifndef DOCUMENT_SCENE_MIGRATE_H
#define DOCUMENT_SCENE_MIGRATE_H

#include "document/document.h"

// For a document that has just been read, and not loaded. What the older format left to a default
// that has since moved is spelled out, so the scene can be saved again.
void scene_migrate(document *self, int version);

#endif
