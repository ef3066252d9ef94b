// The picture of one slice: the volumes' values, and the meshes' outlines. No OpenGL is needed.
#ifndef SESSION_SLICE_PICTURE_H
#define SESSION_SLICE_PICTURE_H

#include "document/document.h"
#include "session/drawing.h"

typedef struct slice_request {
    const document *doc;
    const camera *eye; // orthographic, with its target in the plane
    double line_pixels;
    bool is_cut_out; // it has no meshes, and is transparent and not black around the volumes
    size_t *pending; // as in opr_lattice
} slice_request;

opr_status slice_picture(const slice_request *request, const picture *out, opr_error *err);

#endif
