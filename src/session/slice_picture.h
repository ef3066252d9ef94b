// The picture of one slice: the volumes' values, and the meshes' outlines. No OpenGL is needed.
#ifndef SESSION_SLICE_PICTURE_H
#define SESSION_SLICE_PICTURE_H

#include "document/document.h"
#include "session/drawing.h"

typedef struct slice_request {
    const document *doc;
    const camera *eye;                  // orthographic, with its target in the plane
    double greys[OPR_MAX_INSTANCES][2]; // black and white, for each volume that has no ramp
    double line_pixels;
} slice_request;

opr_status slice_picture(const slice_request *request, const picture *out, opr_error *err);

#endif
