// Merges the layers of a segmentation into the one map that colours a volume.
#ifndef DOCUMENT_LABEL_LAYERS_H
#define DOCUMENT_LABEL_LAYERS_H

#include "document/source.h"

// Where segments overlap, the later layer shows. A segment keeps its label unless an earlier one
// has that, and then gets the next above all others. The result reads from `layers`, and holds it.
opr_status merge_label_layers(volume_source *layers, volume_source **out, opr_error *err);

#endif
