// The first view: a camera that frames what is visible, and not the boxes around it.
#ifndef DOCUMENT_FRAMING_H
#define DOCUMENT_FRAMING_H

#include "document/document.h"

// Takes what is given, and fits the rest to a loaded document. `aspect` is width over height.
opr_status document_fit_camera(const document *self, const camera_settings *given, double aspect,
                               camera *out, opr_error *err);

// The camera that the settings describe. What they leave open is fitted to the scene and the size.
opr_status document_camera(const document *self, camera *out, opr_error *err);

// Loads it first, and refuses one that is empty.
opr_status document_load_camera(document *self, camera *out, opr_error *err);

#endif
