// The picture of one slice: the volumes' values, and the meshes' outlines. No OpenGL is needed.
#ifndef SESSION_SLICE_PICTURE_H
#define SESSION_SLICE_PICTURE_H

#include "document/document.h"
#include "session/drawing.h"

enum { SLICE_BAND_ROWS = 16, MOST_SLICE_BANDS = 1024 };

// For a picture that waits for no read. It starts as zeros. Painting the same picture again then
// keeps the bands of rows that are sharp, so their voxels need not stay in memory.
typedef struct slice_progress {
    int pending; // bands that are still coarse
    int at_once; // how many of those to try next
    bool is_sharp[MOST_SLICE_BANDS];
} slice_progress;

typedef struct slice_request {
    const document *doc;
    const camera *eye; // orthographic, with its target in the plane
    double line_pixels;
    bool is_cut_out; // it has no meshes, and is transparent and not black around the volumes
    slice_progress *progress; // NULL to wait
} slice_request;

opr_status slice_picture(const slice_request *request, const picture *out, opr_error *err);

#endif
